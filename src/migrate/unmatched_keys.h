#pragma once

#include <string_view>

namespace settle::migrate {

// What Settle does in place of a key of broker.conf. Empty if there is nothing to say.
std::string_view AdviceFor(std::string_view key);

// Whether it is, letter for letter, one of the commonest such keys.
bool IsWellKnown(std::string_view key);

}  // namespace settle::migrate
