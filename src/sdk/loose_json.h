#pragma once

#include <string>
#include <string_view>

namespace settle::sdk {

// Makes JSON of what RocketMQ writes for a map with numbers as keys: {0:"leader",1:"follower"}.
std::string QuoteNumericKeys(std::string_view text);

}  // namespace settle::sdk
