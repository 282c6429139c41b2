#pragma once

#include <optional>
#include <string>
#include <string_view>

// The standard alphabet of RFC 4648, with padding.
namespace settle {

std::string ToBase64(std::string_view bytes);
std::optional<std::string> FromBase64(std::string_view text);

}  // namespace settle
