#include "store/extent.h"

#include <fmt/core.h>

#include "base/text.h"

namespace settle::store {

std::string PositionName(Position position) { return fmt::format("{:020}", Raw(position)); }

std::optional<Position> ParsePositionName(std::string_view name) {
  const Position position{ParseNumber<uint64_t>(name).value_or(0)};
  if (PositionName(position) != name) return {};
  return position;
}

std::string Extent::FileName() const {
  if (kind == Kind::kWhole) return PositionName(base) + ".log";
  return fmt::format("{}-{}.{}", PositionName(base), PositionName(end),
                     kind == Kind::kKept ? "kept" : "gone");
}

std::optional<Extent> Extent::FromFileName(std::string_view name) {
  std::string_view range = name.substr(0, name.find('.'));
  const Position base = ParsePositionName(TakeUntil(range, "-")).value_or(Position{});
  const Position end = ParsePositionName(range).value_or(base);
  for (const Kind kind : {Kind::kWhole, Kind::kKept, Kind::kGone}) {
    if (const Extent extent{base, end, kind}; extent.FileName() == name) return extent;
  }
  return std::nullopt;
}

}  // namespace settle::store
