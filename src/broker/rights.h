#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "broker/user.h"

// Rights as people write them: "admin", "monitor", or a kind and a pattern, as in "send:orders*".
namespace settle::broker {

Result<Right> ParseRight(std::string_view text);
std::string RightText(const Right& right);

}  // namespace settle::broker
