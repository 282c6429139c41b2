#include "remoting/retry_policy.h"

#include <algorithm>

#include "base/text.h"
#include "broker/timers.h"
#include "wire/json_body.h"

namespace settle::remoting {
namespace {

// A customized policy is laid out like the delay levels, so the first retry takes its third entry.
constexpr ptrdiff_t kUnusedWaits = 2;

std::vector<Duration> CustomizedSchedule(const std::vector<int64_t>& next) {
  std::vector<Duration> waits(next.begin(), next.end());
  const auto levels = std::views::iota(1, broker::kMaxDelayLevel + 1);
  if (waits.empty() || std::ranges::equal(waits, levels, {}, {}, broker::DelayOfLevel)) return {};
  waits.erase(waits.begin(), waits.begin() + std::min(kUnusedWaits, std::ssize(waits) - 1));
  return waits;
}

Result<std::vector<Duration>> ExponentialSchedule(const wire::JsonObject& policy) {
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
  std::vector<Duration> schedule = {std::min(initial, most)};
  while (schedule.back() < most && multiplier > 1 && schedule.size() < broker::kMaxRetrySteps) {
    schedule.push_back(schedule.back() > most / multiplier ? most : schedule.back() * multiplier);
  }
  return schedule;
}

}  // namespace

Result<std::vector<Duration>> ReadRetryPolicy(const wire::JsonObject& policy) {
  const std::string type = policy.OptionalText("type");
  if (type == "EXPONENTIAL") return ExponentialSchedule(policy);
  if (!type.empty() && type != "CUSTOMIZED") {
    return Fail(Code::kInvalid, "retry policy {} is not CUSTOMIZED or EXPONENTIAL", Quoted(type));
  }
  if (!policy.Has("customizedRetryPolicy")) return std::vector<Duration>();
  return CustomizedSchedule(policy.Object("customizedRetryPolicy").Numbers("next"));
}

Json RetryPolicyJson(const std::vector<Duration>& schedule) {
  Json policy = Json::Object({{"type", "CUSTOMIZED"}});
  if (schedule.empty()) return policy;
  Json next = Json::Array();
  for (ptrdiff_t i = 0; i < kUnusedWaits; ++i) next.Add(schedule.front().count());
  for (const Duration wait : schedule) next.Add(wait.count());
  policy.Set("customizedRetryPolicy", Json::Object({{"next", next}}));
  return policy;
}

}  // namespace settle::remoting
