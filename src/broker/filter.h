#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/units.h"
#include "wire/message_filter.h"

namespace settle::broker {

constexpr size_t kMaxExpressionBytes = 32 * kKiB;

// Null lets every message through.
using Filter = std::shared_ptr<const wire::MessageFilter>;

// The tags that an expression in the language "TAG" names, in its order. "*" names none.
std::vector<std::string> TagsIn(std::string_view expression);

// In the language "TAG", an expression is "*", empty, or tags joined by "||". In "SQL92",
// it is a condition on the message's properties. See docs/filters.md. Fails with kBadFilter.
Result<Filter> CompileFilter(std::string_view language, std::string_view expression);

// Takes what any of these takes.
Filter AnyOf(std::vector<Filter> filters);

// About the most memory that the compiled expression can take.
constexpr size_t FilterFootprint(std::string_view expression) {
  if (expression.empty() || expression == "*") return 0;
  return 320 + (20 * expression.size());
}

}  // namespace settle::broker
