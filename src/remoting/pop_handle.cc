#include "remoting/pop_handle.h"

#include <fmt/core.h>

#include "base/text.h"

namespace settle::remoting {

std::string PopHandle::ToText(std::string_view broker, int32_t queue, QueueOffset offset) const {
  return fmt::format("{0} {1} {2} {3} {4:d} {5} {6} {0}", offset, ToMillis(issued_at), time.count(),
                     revive_queue(), retry, broker, queue);
}

std::optional<PopHandle> PopHandle::FromText(std::string_view text) {
  // Bounded, so that adding the two times cannot overflow.
  const auto take = [&text]() -> std::optional<int64_t> {
    const std::optional<int64_t> number = ParseNumber<int64_t>(TakeUntil(text, " "));
    return number >= 0 && number < int64_t{1} << 62 ? number : std::nullopt;
  };
  TakeUntil(text, " ");
  const auto issued_at = take();
  const auto time = take();
  const auto revive_queue = take();
  const auto marker = take();
  if (!issued_at || !time || !revive_queue || !marker) return std::nullopt;
  return PopHandle{FromMillis(*issued_at), Duration(*time), revive_queue == kOrderedReviveQueue,
                   marker != 0};
}

}  // namespace settle::remoting
