#pragma once

#include <cstddef>

namespace settle {

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;
constexpr size_t kGiB = 1024 * kMiB;

constexpr size_t RoundDown(size_t value, size_t unit) { return value / unit * unit; }
constexpr size_t RoundUp(size_t value, size_t unit) { return RoundDown(value + unit - 1, unit); }

}  // namespace settle
