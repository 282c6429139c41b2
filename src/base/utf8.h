#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace settle {

bool IsUtf8(std::string_view bytes);

// How many bytes at the front are UTF-8.
size_t Utf8Prefix(std::string_view bytes);

// With U+FFFD for each byte that is not UTF-8.
std::string ValidUtf8(std::string text);

// UTF-8 as an editor has saved it, with no byte order mark, and with lines that end in \n.
Result<std::string> DecodeText(std::string_view bytes);

}  // namespace settle
