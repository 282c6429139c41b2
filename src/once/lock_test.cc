#include "settle/lock.h"

#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <latch>
#include <thread>

#include "once/lock_store.h"

// What no real server can be made to do on cue. tests/library has the contract.
namespace settle::once {
namespace {

using testing::HasSubstr;

struct Script {
  std::function<Status()> take = [] { return Status(); };
  std::function<Status()> renew = [] { return Status(); };
  std::function<Status()> release = [] { return Status(); };
};

class ScriptedLease final : public Lease {
 public:
  ScriptedLease(const Script& script, Grant grant) : script_(script), grant_(grant) {}

  Result<Grant> Take(Duration /*wait*/) override {
    return script_.take().map([this] { return grant_; });
  }
  Status Renew() override { return script_.renew(); }
  Status Release(Duration /*linger*/) override { return script_.release(); }

 private:
  const Script& script_;
  Grant grant_;
};

class ScriptedStore final : public LockStore {
 public:
  explicit ScriptedStore(Script script) : script_(std::move(script)) {}

  std::unique_ptr<Lease> NewLease(LockRequest request) override {
    return std::make_unique<ScriptedLease>(script_, Lease::Grant{++token_, request.options.ttl});
  }

 private:
  const Script script_;
  std::atomic<int64_t> token_;
};

LockClient Following(Script script) {
  return LockClient(std::make_unique<ScriptedStore>(std::move(script)));
}

void AwaitLoss(const Lock& lock) {
  std::promise<void> told;
  const std::stop_callback tell(lock.lost(), [&] { told.set_value(); });
  ASSERT_EQ(told.get_future().wait_for(60s), std::future_status::ready);
}

TEST(LockThreads, NamesTheFieldThatIsWrong) {
  const LockClient locks = Following({});
  const auto refusal = [&](std::string_view name, const LockOptions& options) {
    const Result<Lock> lock = locks.Acquire(name, options);
    return !lock && lock.error().code == Code::kInvalid ? lock.error().message : "";
  };
  for (const std::string& name : {std::string(), std::string(256, 'a'), std::string("a\nb"),
                                  std::string("a\0b", 3), std::string("\xff")}) {
    EXPECT_THAT(refusal(name, {}), HasSubstr("field 'name'"));
  }
  EXPECT_THAT(refusal("a", {.ttl = 99ms}), HasSubstr("field 'ttl'"));
  EXPECT_THAT(refusal("a", {.ttl = Duration::max()}), HasSubstr("field 'ttl'"));
  EXPECT_THAT(refusal("a", {.wait = -1ms}), HasSubstr("field 'wait'"));
  EXPECT_THAT(refusal("a", {.min_hold = 25h}), HasSubstr("field 'min_hold'"));
  EXPECT_THAT(refusal("a", {.min_hold = 2s, .max_hold = 1s}), HasSubstr("field 'max_hold'"));
  EXPECT_THAT(refusal("a", {.owner = "\x1b[2J"}), HasSubstr("field 'owner'"));
}

TEST(LockThreads, IsLostWhileItsRenewalHangsAndALateAnswerDoesNotBringItBack) {
  std::latch answer(1);
  std::promise<void> given_back;
  std::once_flag first;
  const LockClient locks = Following({.renew = [&] { return answer.wait(), Status(); },
                                      .release =
                                          [&] {
                                            std::call_once(first, [&] { given_back.set_value(); });
                                            return Status();
                                          }});
  Result<Lock> lock = locks.Acquire("a", {.ttl = 1s});
  AwaitLoss(*lock);
  answer.count_down();
  given_back.get_future().wait();

  EXPECT_THAT(lock->Check().error().message, HasSubstr("could not be renewed in time"));
  EXPECT_EQ(locks.Acquire("a").error().code, Code::kConflict) << "entered a lock that is lost";
  EXPECT_EQ(lock->Release().error().code, Code::kConflict);
  EXPECT_TRUE(locks.Acquire("a"));
}

TEST(LockThreads, GoesOnRenewingAfterErrors) {
  std::latch renewals(3);
  std::atomic<int> calls;
  const LockClient locks = Following({.renew = [&]() -> Status {
    const int call = ++calls;
    if (call <= 3) renewals.count_down();
    return call > 2 ? Status() : Fail(call == 1 ? Code::kIo : Code::kUnknownOutcome, "trouble");
  }});
  const Result<Lock> lock = locks.Acquire("a", {.ttl = 5s});
  renewals.wait();
  EXPECT_TRUE(lock->held());
}

TEST(LockThreads, TellsOneHolderWhileTheCallbackOfAnotherIsStuck) {
  const LockClient locks = Following({});
  const Result<Lock> first = locks.Acquire("a", {.max_hold = 300ms});
  const Result<Lock> second = locks.Acquire("b", {.max_hold = 400ms});
  const std::stop_callback stuck(first->lost(), [&] { AwaitLoss(*second); });
  AwaitLoss(*second);
}

TEST(LockThreads, DoesNotTrustAGrantThatMayHaveRunOutOnItsWay) {
  std::atomic<int> takes;
  const LockClient locks = Following(
      {.take = [&] { return std::this_thread::sleep_for(++takes == 1 ? 600ms : 0ms), Status(); },
       .renew = [&] { return takes == 1 ? NotHeld() : Status(); }});
  EXPECT_EQ(locks.Acquire("a", {.ttl = 1s})->token(), 2);
}

TEST(LockThreads, GivesBackWhatItMayHaveBeenGrantedUnawares) {
  std::latch given_back(1);
  const LockClient locks =
      Following({.take = [] { return Fail(Code::kUnknownOutcome, "silence"); },
                 .release = [&] { return given_back.count_down(), Status(); }});
  EXPECT_EQ(locks.Acquire("a", {.wait = 0s}).error().code, Code::kUnavailable);
  given_back.wait();
}

TEST(LockThreads, IsReleasedOnceByWhoeverHasItLast) {
  std::atomic<int> releases;
  const Script counting{.release = [&] { return ++releases, Status(); }};
  Result<Lock> lock = Following(counting).Acquire("a");
  *lock = *Following(counting).Acquire("b");
  EXPECT_EQ(releases, 1);

  std::jthread([moved = std::move(*lock)] { EXPECT_TRUE(moved.held()); }).join();
  EXPECT_EQ(releases, 2);
  EXPECT_FALSE(lock->Release());
}

}  // namespace
}  // namespace settle::once
