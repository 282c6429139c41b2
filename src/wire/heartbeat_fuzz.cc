#include "base/check.h"
#include "wire/heartbeat.h"

namespace settle::wire {
namespace {

// Whatever decodes has every name that the server goes on to use.
void CheckHeartbeat(std::string_view body) {
  const Result<Heartbeat> heartbeat = DecodeHeartbeat(body);
  if (!heartbeat) return;
  SETTLE_CHECK(!heartbeat->client_id.empty());
  for (const Heartbeat::Consumer& consumer : heartbeat->consumers) {
    SETTLE_CHECK(!consumer.group.empty());
    for (const Subscription& subscription : consumer.subscriptions) {
      SETTLE_CHECK(!subscription.topic.empty() && !subscription.language.empty());
    }
  }
}

}  // namespace

// Also supplies the outer levels, which a fuzzer is slow to find.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string input(data, size);
  const std::string consumer = R"({"clientID":"c","consumerDataSet":[{"groupName":"g")";
  CheckHeartbeat(input);
  CheckHeartbeat(consumer + input + "}]}");
  CheckHeartbeat(consumer + R"(,"subscriptionDataSet":[{"topic":"t")" + input + "}]}]}");
  return 0;
}

}  // namespace settle::wire
