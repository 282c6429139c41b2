#include "http/when.h"

#include "base/durations.h"
#include "base/text.h"
#include "base/times.h"

namespace settle::http {

Result<WallTime> ParseWhen(std::string_view field, std::string_view text, WallTime now) {
  if (text == "oldest") return WallTime::min();
  if (text == "now" || text == "newest") return WallTime::max();
  if (const std::optional<Duration> age = ParseDuration(text)) return now - *age;
  if (const std::optional<WallTime> time = ParseTime(text); time && time <= now) return *time;
  return Fail(Code::kInvalid,
              "field '{}' is {}, but must be oldest, now, an age such as 2h, or {} that has passed",
              field, Quoted(text), kTimeForm);
}

}  // namespace settle::http
