#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace settle::callback {

void AppendField(std::string& form, std::string_view name, std::string_view value);

// The members of a flat JSON object as form fields, in their order. Numbers keep their digits, and
// nulls are left out. Fails with kBadMessage.
Result<std::string> FormOf(std::string_view json);

}  // namespace settle::callback
