#include "wire/users_properties.h"

#include <algorithm>
#include <array>

namespace settle::wire {

bool IsReservedProperty(std::string_view name) {
  using namespace property;  // NOLINT(google-build-using-namespace)
  // clang-format off
  static constexpr auto kReserved = std::to_array<std::string_view>({
      kTag, kKeys, kClientId, kIdempotencyKey, kOrderingKey, kCluster, kRegion, kTraceOn, "WAIT",
      kDelayLevel, kOriginalTopic, kOriginalId, kTransactional, kProducerGroup, kCheckCount,
      kPopHandle, kOriginalPosition, kOutboxRow, "REAL_TOPIC", "REAL_QID", "RECONSUME_TIME",
      "MAX_RECONSUME_TIMES", "MIN_OFFSET", "MAX_OFFSET", "CONSUME_START_TIME",
      "TRAN_PREPARED_QUEUE_OFFSET", "__transactionId__", "__CRC32#"});
  // clang-format on
  if (name.empty() || name[0] >= 'a') return false;
  return name.starts_with("TIMER_") || std::ranges::find(kReserved, name) != kReserved.end();
}

}  // namespace settle::wire
