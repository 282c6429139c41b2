#include "once/keeper.h"

#include <atomic>

#include "base/secrets.h"
#include "base/text.h"
#include "once/backoff.h"

namespace settle::once {
namespace {

// Unlike a thread's id, this is never given to another.
uint64_t ThreadNumber() {
  static std::atomic<uint64_t> last;
  thread_local uint64_t number = ++last;
  return number;
}

bool LeftNothing(const Error& refusal) {
  return refusal.code == Code::kConflict || refusal.code == Code::kUnavailable;
}

// Asks for a lock until it is granted or the wait is over. Gives back what it may have been
// granted without hearing so.
class Suitor {
 public:
  Suitor(LockStore& store, Background& background, LockRequest request)
      : store_(store), background_(background), request_(std::move(request)) {}

  Result<std::shared_ptr<Hold>> Run() {
    const BootClock::Time deadline = BootClock::Now() + request_.options.wait;
    const auto left = [&] {
      return std::max(std::chrono::ceil<Duration>(deadline - BootClock::Now()), 0ms);
    };
    Backoff backoff;
    for (bool first = true;; first = false) {
      Result<std::shared_ptr<Hold>> hold = Try(left());
      if (hold) return hold;
      const bool passing = IsPassing(hold.error());
      // Even without a wait, a kept connection that has gone stale earns a second try.
      const bool has_time = left() > 0ms || (passing && first);
      if (!has_time || (!passing && hold.error().code != Code::kConflict)) {
        if (may_hold_) ReleaseLater(background_, lease_, BootClock::Now());
        return Fail(passing ? Code::kUnavailable : hold.error().code,
                    "lock {} was not acquired: {}", Quoted(request_.name), hold.error().message);
      }
      backoff.Pause(left());
    }
  }

 private:
  Result<std::shared_ptr<Hold>> Try(Duration wait) {
    if (!lease_) {
      request_.secret = RandomToken();
      lease_ = store_.NewLease(request_);
    }
    // The answer may be to an earlier try, whose own answer was lost.
    if (!may_hold_) began_ = BootClock::Now();
    const Result<Lease::Grant> grant = lease_->Take(wait);
    may_hold_ = may_hold_ || grant || !LeftNothing(grant.error());
    SETTLE_TRY(grant);
    // After a long wait there is no telling how much of the term is left.
    if (BootClock::Now() - began_ > grant->term / 2) SETTLE_TRY(Confirm(grant->term));
    return Hold::Start(
        background_, lease_,
        {request_.name, *grant, began_, request_.options.min_hold, request_.options.max_hold});
  }

  Status Confirm(Duration term) {
    const BootClock::Time asked = BootClock::Now();
    const Status renewed = lease_->Renew();
    if (!renewed && renewed.error().code == Code::kConflict) {
      ReleaseLater(background_, std::move(lease_), asked);
      may_hold_ = false;
    }
    SETTLE_TRY(renewed);
    began_ = asked;
    if (BootClock::Now() - asked <= term / 2) return {};
    return Fail(Code::kUnavailable, "the back end takes more than half of the ttl to answer");
  }

  LockStore& store_;
  Background& background_;
  LockRequest request_;
  std::shared_ptr<Lease> lease_;
  bool may_hold_ = false;
  BootClock::Time began_;
};

}  // namespace

Result<std::shared_ptr<Hold>> Keeper::Enter(std::string_view name, const LockOptions& options) {
  Entrant entrant(ThreadNumber(), name);
  if (options.reentrant) {
    const std::lock_guard lock(mutex_);
    if (const auto found = reentrant_.find(entrant); found != reentrant_.end()) {
      SETTLE_TRY(found->second->Check());
      ++entries_.at(found->second.get()).count;
      return found->second;
    }
  }
  SETTLE_ASSIGN(std::shared_ptr<Hold> hold,
                Suitor(*store_, background_, {.name = entrant.second, .options = options}).Run());
  if (options.reentrant) {
    const std::lock_guard lock(mutex_);
    reentrant_.emplace(entrant, hold);
    entries_.emplace(hold.get(), Entries{std::move(entrant), 1});
  }
  return hold;
}

Status Keeper::Leave(Hold& hold) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(&hold); found != entries_.end()) {
      if (--found->second.count > 0) return hold.Check();
      reentrant_.erase(found->second.entrant);
      entries_.erase(found);
    }
  }
  return hold.Release();
}

}  // namespace settle::once
