#pragma once

#include <cstddef>

#include "base/time.h"
#include "callback/verdict.h"

namespace settle::callback {

// How hard one endpoint may be pressed: its limit on attempts at a time, and its circuit breaker.
//
// Failures in a row trip the breaker, and one success resets it. While it is tripped, attempts are
// spaced out, not stopped: messages must still use up their retries, and so reach a person.
class Pace {
 public:
  static constexpr int kFailuresThatTrip = 10;

  // An endpoint that has never succeeded trips at its first failure.
  [[nodiscard]] bool tripped() const { return failures_ >= (succeeded_ ? kFailuresThatTrip : 1); }
  [[nodiscard]] bool untried() const { return !succeeded_ && failures_ == 0; }
  [[nodiscard]] bool healthy() const { return succeeded_ && !tripped(); }

  // How many attempts may be in flight, given the callback's own limit.
  [[nodiscard]] int Window(int concurrency) const;

  // How many messages to have in hand, those in flight included, so that none is waited for.
  [[nodiscard]] int Appetite(int concurrency, int in_flight) const;

  // No attempt may start before this.
  [[nodiscard]] MonoTime next_start() const;

  // Tripped endpoints share one rate of attempts. `others` are waiting for it too.
  void OnStart(MonoTime now, double others);
  void OnVerdict(const Verdict& verdict, int concurrency, MonoTime now);

 private:
  bool succeeded_ = false;
  bool quick_ = false;
  int failures_ = 0;   // In a row.
  int held_back_ = 0;  // Of the concurrency, since the endpoint said that it was overloaded.
  MonoTime spaced_until_;
  MonoTime asked_until_;
};

}  // namespace settle::callback
