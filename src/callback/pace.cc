#include "callback/pace.h"

#include <algorithm>

namespace settle::callback {
namespace {

// A tripped endpoint gets at most 100 attempts a second, and all of them together 250.
constexpr Duration kOwnSpacing = 10ms;
constexpr Duration kSharedSpacing = 4ms;
// Starts are only looked at once a tick, so they may catch up by that much.
constexpr Duration kCatchUp = 20ms;

// A longer Retry-After holds back only its own message.
constexpr Duration kLongestHold = 1min;

// An endpoint that answers within this would get through a window while a lease is being synced.
constexpr Duration kQuickAnswer = 50ms;
constexpr int kAheadIfQuick = 512;
constexpr int kAheadIfTripped = 3;

}  // namespace

int Pace::Window(int concurrency) const { return std::max(1, concurrency - held_back_); }

int Pace::Appetite(int concurrency, int in_flight) const {
  const int window = Window(concurrency);
  if (tripped()) return std::min(in_flight, window) + kAheadIfTripped;
  return window + (quick_ ? kAheadIfQuick : window);
}

bool Pace::MayStart(MonoTime now) const {
  return now >= asked_until_ && (!tripped() || now >= spaced_until_);
}

void Pace::OnStart(MonoTime now, double sharing) {
  const auto share = std::chrono::floor<Duration>(kSharedSpacing * sharing);
  const MonoTime from = tripped() ? std::max(spaced_until_, now - kCatchUp) : now;
  spaced_until_ = from + std::max(kOwnSpacing, share);
}

void Pace::OnVerdict(const Verdict& verdict, int concurrency, MonoTime now) {
  using enum Verdict::Kind;
  if (verdict.kind == kUnsendable) return;
  if (verdict.kind == kDelivered) {
    succeeded_ = true;
    quick_ = verdict.took < kQuickAnswer;
    failures_ = 0;
    held_back_ = std::max(held_back_ - 1, 0);
    return;
  }
  failures_ = std::min(failures_ + 1, kFailuresThatTrip);
  if (verdict.kind != kOverloaded) return;
  held_back_ = concurrency - (Window(concurrency) / 2);
  asked_until_ = std::max(asked_until_, now + std::min(verdict.retry_after, kLongestHold));
}

}  // namespace settle::callback
