// A shared library needs a source file.
