#include "base/durations.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace settle {
namespace {

struct TimeUnit {
  std::string_view name;
  Duration length;
};

constexpr auto kTimeUnits =
    std::to_array<TimeUnit>({{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}});

}  // namespace

std::optional<Duration> ParseDuration(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<int64_t> count = ParseNumber<int64_t>(text.substr(0, digits));
  const auto* unit = std::ranges::find(kTimeUnits, text.substr(digits), &TimeUnit::name);
  if (!count || unit == kTimeUnits.end() || *count > 36500 * 24h / unit->length) return {};
  return *count * unit->length;
}

std::string DurationText(Duration time) {
  const auto* unit = std::ranges::find_if(
      kTimeUnits, [time](const TimeUnit& each) { return time % each.length == 0ms; });
  return fmt::format("{}{}", time / unit->length, unit->name);
}

}  // namespace settle
