#pragma once

#include <string_view>

#include "base/result.h"
#include "broker/sql_tree.h"

namespace settle::broker::sql {

// The grammar is in docs/filters.md. Fails with kBadFilter, saying where and what was expected.
// Requires: `expression` has at most kMaxSourceBytes.
Result<Tree> Parse(std::string_view expression);

}  // namespace settle::broker::sql
