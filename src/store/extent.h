#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"

namespace settle::store {

// A position as a file name that sorts in order, and back.
std::string PositionName(Position position);
std::optional<Position> ParsePositionName(std::string_view name);

// The stretch of the log that one file stands for. Cleaned stretches have files too, so that a lost
// file can be told from one that was meant to go.
struct Extent {
  // In the order that cleaning goes through them.
  enum class Kind : uint8_t {
    kWhole,  // BASE.log: a segment as it was written.
    kKept,   // BASE-END.kept: what is still needed of one segment.
    kGone,   // BASE-END.gone: empty, for any number of segments.
  };

  Position base{};
  Position end{};  // Not in the name of a whole segment.
  Kind kind{};

  [[nodiscard]] std::string FileName() const;
  static std::optional<Extent> FromFileName(std::string_view name);
};

}  // namespace settle::store
