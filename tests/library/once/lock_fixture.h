#pragma once

#include <string>

#include "open_locks.h"
#include "shared_servers.h"
#include "support/await.h"

namespace settle::test {

inline LockOptions Patiently() { return {.wait = kPatience}; }

// The parameter is the kind of back end.
class LockFixture : public testing::TestWithParam<std::string> {
 protected:
  // So that a test's first try does not pay for connecting.
  void SetUp() override { ASSERT_OK(rival.Acquire(name, Patiently())); }

  // A lock with this term that comes free within a test has been released, and has not run out.
  // ZooKeeper keeps a live client's for ever, and takes a sixtieth of the term to reconnect.
  static Duration Endless() { return GetParam() == "zookeeper" ? 60s : 10min; }

  static LockClient NewClient(uint16_t port = 0) {
    return OpenLocks(GetParam(), AddressOf(GetParam(), port));
  }

  [[nodiscard]] Child NewHolder(Duration ttl) const {
    return Child(
        {LOCK_HOLDER, GetParam(), AddressOf(GetParam()), name, std::to_string(ttl.count())});
  }

  [[nodiscard]] testing::AssertionResult IsTaken() const {
    return FailedWith(NewClient().Acquire(name, {.wait = 50ms}), Code::kConflict);
  }

  const std::string name = RandomToken();
  const LockClient locks = NewClient();
  const LockClient rival = NewClient();
};

}  // namespace settle::test
