#include "callback/schedule.h"

#include "base/durations.h"
#include "base/text.h"

namespace settle::callback {

Result<Schedule> ParseSchedule(std::string_view text) {
  if (text.empty() || text == "standard") {
    return Schedule{{5s, 5min, 30min, 2h, 5h, 10h, 14h, 20h, 24h}, /*jitter=*/true};
  }
  if (text == "alipay") return Schedule{{4min, 10min, 10min, 1h, 2h, 6h, 15h}};
  if (text == "wechat") {
    return Schedule{
        {15s, 15s, 30s, 3min, 10min, 20min, 30min, 30min, 30min, 1h, 3h, 3h, 3h, 6h, 6h}};
  }
  if (text == "none") return Schedule{};
  std::vector<Duration> waits;
  while (!text.empty()) {
    const std::string_view item = Trim(TakeUntil(text, ","));
    const std::optional<Duration> wait = ParseDuration(item);
    if (!wait) {
      return Fail(Code::kInvalid,
                  "has {}, but must be standard, alipay, wechat, none, or waits such as 1s,5s,1m",
                  Quoted(item));
    }
    waits.push_back(*wait);
  }
  return Schedule{waits};
}

}  // namespace settle::callback
