#include "once/hold.h"

#include <algorithm>
#include <thread>

#include "base/text.h"

namespace settle::once {
namespace {

constexpr int kRenewalsPerTerm = 3;
// The holder hears of a loss with this part of the term to spare: for stopping its work, and for
// clocks that run at different rates.
constexpr int kMarginsPerTerm = 5;
constexpr Duration kRetryPause = 250ms;

Duration Until(BootClock::Time time) {
  return std::max(std::chrono::floor<Duration>(time - BootClock::Now()), 0ms);
}

}  // namespace

void ReleaseLater(Background& background, std::shared_ptr<Lease> lease, BootClock::Time time) {
  background.calls.At(time, [&background, lease = std::move(lease)] {
    const Status released = lease->Release(0ms);
    if (!released && IsPassing(released.error())) {
      ReleaseLater(background, lease, BootClock::Now() + kRetryPause);
    }
  });
}

std::shared_ptr<Hold> Hold::Start(Background& background, std::shared_ptr<Lease> lease,
                                  Terms terms) {
  auto hold = std::make_shared<Hold>(background, std::move(lease), std::move(terms));
  const std::lock_guard lock(hold->mutex_);
  hold->BeginTerm(hold->terms_.began);
  return hold;
}

Hold::Hold(Background& background, std::shared_ptr<Lease> lease, Terms terms)
    : background_(background), lease_(std::move(lease)), terms_(std::move(terms)) {}

Status Hold::Check() {
  const std::lock_guard lock(mutex_);
  return Judge();
}

Duration Hold::TimeLeft() {
  const std::lock_guard lock(mutex_);
  return Until(term_end_);
}

Status Hold::Release() {
  Status held;
  {
    const std::lock_guard lock(mutex_);
    held = Judge();
    if (held) state_ = Fail(Code::kConflict, "lock {} has been released", Quoted(terms_.name));
    CancelTasks();
  }
  const Status released = ReleaseNow();
  return held ? released : held;
}

Status Hold::ReleaseNow() {
  const BootClock::Time earliest = granted_ + terms_.min_hold;
  Status released = lease_->Release(Until(earliest));
  if (released) return {};
  if (released.error().code == Code::kConflict) return Lost(released.error().message);
  // Often it is only a kept connection that has gone stale.
  const bool may_be_done = released.error().code == Code::kUnknownOutcome;
  released = lease_->Release(Until(earliest));
  if (released) return {};
  if (released.error().code == Code::kConflict) {
    return may_be_done ? Status() : Lost(released.error().message);
  }
  ReleaseLater(background_, lease_, earliest);
  return Fail(Code::kUnavailable, "lock {} is not released yet: {}", Quoted(terms_.name),
              released.error().message);
}

void Hold::Renew() {
  const BootClock::Time asked = BootClock::Now();
  const Status renewed = lease_->Renew();
  const std::lock_guard lock(mutex_);
  if (!Judge()) return;
  if (renewed) {
    BeginTerm(asked);
  } else if (renewed.error().code == Code::kConflict) {
    term_end_ = asked;
    Lose(renewed.error().message);
  } else {
    trouble_ = renewed.error().message;
    RenewAt(BootClock::Now() + std::min(kRetryPause, terms_.grant.term / 20));
  }
}

void Hold::BeginTerm(BootClock::Time began) {
  const Duration term = terms_.grant.term;
  term_end_ = began + term;
  trusted_until_ = term_end_ - term / kMarginsPerTerm;
  trouble_ = "no answer came";
  last_term_ = terms_.max_hold && granted_ + *terms_.max_hold <= trusted_until_;
  if (last_term_) {
    trusted_until_ = granted_ + *terms_.max_hold;
    term_end_ = trusted_until_ + term / kMarginsPerTerm;
  }
  CancelTasks();
  alarm_ =
      background_.alarms.At(trusted_until_, [self = shared_from_this()] { (void)self->Check(); });
  if (!last_term_) RenewAt(began + term / kRenewalsPerTerm);
}

void Hold::RenewAt(BootClock::Time time) {
  next_call_ = background_.calls.At(time, [self = shared_from_this()] { self->Renew(); });
}

void Hold::CancelTasks() {
  background_.alarms.Cancel(alarm_);
  background_.calls.Cancel(next_call_);
}

Status Hold::Judge() {
  if (state_ && BootClock::Now() >= trusted_until_) {
    Lose(last_term_ ? "max_hold has passed" : "it could not be renewed in time: " + trouble_);
  }
  return state_;
}

void Hold::Lose(std::string_view reason) {
  state_ = Lost(reason);
  CancelTasks();
  // The back end may still count it as ours, and ZooKeeper would do so for ever.
  ReleaseLater(background_, lease_, std::max(term_end_, granted_ + terms_.min_hold));
  // The holder's callbacks may block, or destroy the client.
  std::thread([lost = lost_]() mutable { lost.request_stop(); }).detach();
}

tl::unexpected<Error> Hold::Lost(std::string_view reason) const {
  return Fail(Code::kConflict, "lock {} was lost: {}", Quoted(terms_.name), reason);
}

}  // namespace settle::once
