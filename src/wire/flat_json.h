#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace settle::wire {

using FlatMembers = std::vector<std::pair<std::string, std::string>>;

// The members of a JSON object with no object or array in it, in order and as text. Numbers keep
// their digits, and nulls are left out. Fails with kBadMessage.
Result<FlatMembers> ReadFlatJson(std::string_view json);

}  // namespace settle::wire
