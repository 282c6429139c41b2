#include <cstddef>
#include <cstdint>

#include "base/check.h"
#include "sdk/route.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using settle::sdk::kMaxQueuesPerBroker;
  const settle::wire::Frame reply{.body = {reinterpret_cast<const char*>(data), size}};
  const auto route = settle::sdk::FindRoute::Read(reply).or_else(
      [&](const settle::Error&) { return settle::sdk::FindBrokers::Read(reply); });
  if (!route) {
    SETTLE_CHECK(route.error().code == settle::Code::kCorrupt);
    return 0;
  }
  for (const auto& broker : *route) {
    SETTLE_CHECK(broker.readable_queues >= 0 && broker.readable_queues <= kMaxQueuesPerBroker);
    SETTLE_CHECK(broker.writable_queues >= 0 && broker.writable_queues <= kMaxQueuesPerBroker);
  }
  return 0;
}
