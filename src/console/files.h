#pragma once

#include <string_view>

namespace settle::console {

// One of the files that console/ is built into.
struct File {
  std::string_view name;  // Empty for the page itself.
  std::string_view content_type;
  bool gzipped = false;
  std::string_view bytes;  // In the program's image, so not resident until they are read.
};

// Null if the console has no such file.
const File* FindFile(std::string_view name);

}  // namespace settle::console
