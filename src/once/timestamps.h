#pragma once

#include <string_view>

#include "once/row_access.h"

namespace settle::once {

// An expression for the digits that a timestamp column keeps after the second.
Clause PrecisionOf(const RowAccess& row, std::string_view column);

// The assignment that makes that column now, and in any case later than `old`.
Result<Clause> Advance(const RowAccess& row, std::string_view column, const SqlValue& old,
                       std::optional<int64_t> precision);

}  // namespace settle::once
