#include "remoting/retry_policy.h"

#include "wire/retry_policy.h"

namespace settle::remoting {

Json RetryPolicyJson(const std::vector<Duration>& schedule) {
  Json policy = Json::Object({{"type", "CUSTOMIZED"}});
  if (schedule.empty()) return policy;
  Json next = Json::Array();
  for (ptrdiff_t i = 0; i < wire::kUnusedWaits; ++i) next.Add(schedule.front().count());
  for (const Duration wait : schedule) next.Add(wait.count());
  policy.Set("customizedRetryPolicy", Json::Object({{"next", next}}));
  return policy;
}

}  // namespace settle::remoting
