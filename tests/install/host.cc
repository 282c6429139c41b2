bool Echoes(const char* name_server);

int main(int argc, char** argv) { return argc == 2 && Echoes(argv[1]) ? 0 : 1; }
