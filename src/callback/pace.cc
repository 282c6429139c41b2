#include "callback/pace.h"

#include <algorithm>

namespace settle::callback {
namespace {

// A lone tripped endpoint gets 100 attempts a second, and many get 40 between them: one attempt
// that fails costs as much as ten that succeed.
constexpr Duration kOwnSpacing = 10ms;
constexpr Duration kSharedSpacing = 25ms;
// Starts are only looked at once a tick, so they may catch up by that much.
constexpr Duration kCatchUp = 20ms;

// A longer Retry-After holds back only its own message.
constexpr Duration kLongestHold = 1min;

// An endpoint that answers within this would get through a window while a lease is being synced.
constexpr Duration kQuickAnswer = 50ms;
constexpr int kAheadIfQuick = 512;
constexpr int kAheadIfDoubtful = 3;

}  // namespace

int Pace::Window(int concurrency) const { return std::max(1, concurrency - held_back_); }

int Pace::Appetite(int concurrency, int in_flight) const {
  const int window = Window(concurrency);
  if (!healthy()) return std::min(in_flight, window) + kAheadIfDoubtful;
  return window + (quick_ ? kAheadIfQuick : window);
}

MonoTime Pace::next_start() const {
  return tripped() ? std::max(asked_until_, spaced_until_) : asked_until_;
}

void Pace::OnStart(MonoTime now, double others) {
  const auto share = std::chrono::floor<Duration>(kSharedSpacing * others);
  const MonoTime from = tripped() ? std::max(spaced_until_, now - kCatchUp) : now;
  spaced_until_ = from + kOwnSpacing + share;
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
