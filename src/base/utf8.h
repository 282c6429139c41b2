#pragma once

#include <string>
#include <string_view>

namespace settle {

bool IsUtf8(std::string_view bytes);

// How many bytes at the front are UTF-8.
size_t Utf8Prefix(std::string_view bytes);

// With U+FFFD for each byte that is not UTF-8.
std::string ValidUtf8(std::string text);

}  // namespace settle
