#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "broker/groups.h"
#include "broker/topics.h"
#include "node/fake_client.h"

namespace settle::node {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

template <typename T>
std::optional<Code> FailureOf(const Result<T>& result) {
  return result ? std::nullopt : std::optional(result.error().code);
}

// A running node and one client. Where a helper gives a value, its request must succeed.
class NodeTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(machine.Start()); }

  void CutPowerAndRestart() {
    machine.Kill();
    machine.disk.CutPower();
    const Status started = machine.Start();
    ASSERT_TRUE(started) << started.error().message;
  }

  template <typename T>
  Result<T> Await(const Answer<T>& answer) {
    return client.Await(answer);
  }

  template <typename T>
  T Done(const Answer<T>& answer) {
    const Result<T> result = Await(answer);
    if (!result) throw std::runtime_error(result.error().message);
    if constexpr (!std::is_void_v<T>) return *result;
  }

  // For a call of the node that takes a `done`.
  template <typename T>
  Answer<T> Ask(auto call) {
    const auto answer = std::make_shared<std::optional<Result<T>>>();
    call(machine.node().ledger.gate().Behind(
        [answer](const Result<T>& result) { *answer = result; }));
    return answer;
  }

  // Leaves nothing in memory of what came before.
  void StopAndRestart() {
    machine.Stop();
    ASSERT_TRUE(machine.Start());
  }

  void PassDays(int days) { machine.Pass(days * 24h, 12h); }

  broker::Sent Send(std::string_view body, const Properties& properties = {}, int32_t queue = 0) {
    return Done(client.Send("orders", body, properties, queue));
  }

  std::vector<std::string> BodiesIn(std::string_view topic = "orders") {
    return Bodies(client.ReadAll(topic));
  }

  Status Save(const broker::TopicConfig& config) {
    return Await(client.Decide([&](const broker::Decision& decision) {
      return broker::SaveTopic(decision, config).map([](auto) {});
    }));
  }

  Status Save(const broker::GroupConfig& config) {
    return Await(client.Decide([&](const broker::Decision& decision) {
      return broker::SaveGroup(decision, config).map([](auto) {});
    }));
  }

  // Fills some segments with messages that no one holds.
  void SendFiller(int count = 100) {
    for (int sent = 0; sent < count; ++sent) client.Send("filler", std::string(1000, 'f'));
    machine.RunUntilIdle();
  }

  FakeMachine machine;
  FakeClient client{machine};
};

// How many seeds a simulation runs.
inline uint64_t SeedCount(uint64_t usual) {
  const char* text = std::getenv("SETTLE_SEEDS");
  return text != nullptr ? std::stoull(text) : usual;
}

}  // namespace settle::node
