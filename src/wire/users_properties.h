#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "wire/properties.h"

namespace settle::wire {

// As ForEachProperty(), but only those that mean nothing to Settle or to stock clients.
template <typename Visit>
void ForEachUsersProperty(std::string_view properties, Visit visit) {
  using namespace property;  // NOLINT(google-build-using-namespace)
  // clang-format off
  static constexpr auto kSystems = std::to_array<std::string_view>({
      kTag, kKeys, kClientId, kOrderingKey, kIdempotencyKey, kContentType,
      kDelayLevel, kDelaySeconds, kDelayMillis, kDeliverAt,
      kOriginalTopic, kOriginalId, kOriginalPosition, kOutboxRow,
      kTransactional, kProducerGroup, kFirstCheckSeconds, kCheckCount,
      kCluster, kRegion, kTraceOn, "WAIT"});
  // clang-format on
  ForEachProperty(properties, [&visit](std::string_view name, std::string_view value) {
    if (std::ranges::count(kSystems, name) == 0) visit(name, value);
  });
}

}  // namespace settle::wire
