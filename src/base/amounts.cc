#include "base/amounts.h"

#include <fmt/core.h>

namespace settle {

std::string SizeText(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes);
  for (const char unit : {'K', 'M', 'G'}) {
    size /= 1024;
    if (size < 1024) return fmt::format("{:.1f} {}iB", size, unit);
  }
  return fmt::format("{:.1f} TiB", size / 1024);
}

std::string RoughTimeText(Duration time) {
  if (time < 1s) return fmt::format("{}ms", time.count());
  if (time < 1min) return fmt::format("{}s", time / 1s);
  if (time < 1h) return fmt::format("{}m{}s", time / 1min, time % 1min / 1s);
  if (time < 24h) return fmt::format("{}h{}m", time / 1h, time % 1h / 1min);
  return fmt::format("{}d{}h", time / 24h, time % 24h / 1h);
}

}  // namespace settle
