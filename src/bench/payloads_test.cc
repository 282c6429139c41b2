#include "bench/payloads.h"

#include <gtest/gtest.h>

#include <array>
#include <set>
#include <string>

#include "wire/message.h"
#include "wire/properties.h"

namespace settle::bench {
namespace {

TEST(Payloads, GivesEachMessageATagAndItsOwnKeyIdAndBody) {
  std::set<std::string> keys;
  std::set<std::string> ids;
  std::set<std::string> bodies;
  const auto note = [&](const auto& message) {
    EXPECT_EQ(message.body.size(), 1024);
    EXPECT_EQ(wire::FindProperty(message.properties, wire::property::kTag),
              "grade-" + std::string(wire::FindProperty(message.properties, "grade")));
    keys.emplace(wire::FindProperty(message.properties, wire::property::kKeys));
    ids.emplace(wire::FindProperty(message.properties, wire::property::kClientId));
    bodies.emplace(message.body);
  };
  for (const uint64_t seed : {1, 2}) {
    Payloads payloads(1024, seed);
    for (int i = 0; i < 400; ++i) note(payloads.Single());
    const auto batch = wire::DecodeBatch(payloads.Batch(100).body);
    for (const wire::BatchEntry& entry : batch.value()) note(entry);
  }
  EXPECT_EQ(keys.size(), 1000);
  EXPECT_EQ(ids.size(), 1000);
  EXPECT_EQ(bodies.size(), 1000);
}

TEST(Payloads, GivesIdempotencyKeysThatDifferAndComeInNoOrder) {
  EXPECT_EQ(wire::FindProperty(Payloads(1, 1).Single().properties, "IDEMPOTENCY_KEY"), "");
  std::set<std::string> keys;
  std::set<char> initials;
  for (const uint64_t seed : {1, 2}) {
    Payloads payloads(1, seed, /*idempotency_keys=*/true);
    for (int i = 0; i < 500; ++i) {
      const auto key = wire::FindProperty(payloads.Single().properties, "IDEMPOTENCY_KEY");
      keys.emplace(key);
      initials.insert(key.at(0));
    }
  }
  EXPECT_EQ(keys.size(), 1000);
  EXPECT_EQ(initials.size(), 16);
}

TEST(Payloads, GivesEachOfFourQueuesItsShareOfTheWantedTag) {
  Payloads payloads(1, 1);
  std::array<int, 4> wanted{};
  for (size_t i = 0; i < 1600; ++i) {
    const Payload message = payloads.Single();
    if (wire::FindProperty(message.properties, wire::property::kTag) == kWantedTag) ++wanted[i % 4];
  }
  for (const int share : wanted) EXPECT_NEAR(share, 100, 10);
}

}  // namespace
}  // namespace settle::bench
