#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/result.h"

// Files that a person names, outside the data directory. Errors name the file, and show nothing
// that is in it.
namespace settle {

// Fails past 1 MiB.
Result<std::string> ReadSmallFile(const std::filesystem::path& path);

// The same, through DecodeText().
Result<std::string> ReadTextFile(const std::filesystem::path& path);

// Its first line, trimmed. Fails if that is empty.
Result<std::string> ReadSecretFile(const std::filesystem::path& path);

}  // namespace settle
