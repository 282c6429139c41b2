#include "wire/retry_policy.h"

#include <algorithm>

#include "base/text.h"
#include "wire/delay_levels.h"
#include "wire/json_body.h"

namespace settle::wire {
namespace {

std::vector<Duration> CustomizedSchedule(const std::vector<int64_t>& next) {
  std::vector<Duration> waits(next.begin(), next.end());
  if (waits.empty() || std::ranges::equal(waits, kDelayLevels)) return {};
  waits.erase(waits.begin(), waits.begin() + std::min(kUnusedWaits, std::ssize(waits) - 1));
  return waits;
}

Result<std::vector<Duration>> ExponentialSchedule(const JsonObject& policy) {
  constexpr std::string_view kName = "exponentialRetryPolicy";
  const auto setting = [&](std::string_view name, int64_t usual) {
    return policy.Has(kName) ? policy.Object(kName).OptionalNumber(name).value_or(usual) : usual;
  };
  const Duration initial(setting("initial", Duration(5s).count()));
  const Duration most(setting("max", Duration(2h).count()));
  const int64_t multiplier = setting("multiplier", 2);
  if (initial <= 0ms || most <= 0ms || multiplier < 1) {
    return Fail(Code::kInvalid,
                "an exponential policy's initial, max and multiplier must be above 0");
  }
  constexpr size_t kMostWaits = 64;  // More than doubling can need.
  std::vector<Duration> schedule = {std::min(initial, most)};
  while (schedule.back() < most && multiplier > 1 && schedule.size() < kMostWaits) {
    schedule.push_back(schedule.back() > most / multiplier ? most : schedule.back() * multiplier);
  }
  return schedule;
}

}  // namespace

Result<std::vector<Duration>> ReadRetryPolicy(const JsonObject& policy) {
  const std::string type = policy.OptionalText("type");
  if (type == "EXPONENTIAL") return ExponentialSchedule(policy);
  if (!type.empty() && type != "CUSTOMIZED") {
    return Fail(Code::kInvalid, "retry policy {} is not CUSTOMIZED or EXPONENTIAL", Quoted(type));
  }
  if (!policy.Has("customizedRetryPolicy")) return std::vector<Duration>();
  return CustomizedSchedule(policy.Object("customizedRetryPolicy").Numbers("next"));
}

}  // namespace settle::wire
