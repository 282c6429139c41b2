#pragma once

#include <optional>

#include "base/result.h"
#include "base/time.h"

namespace settle::client {

// What an ordered consumer knows of its lock on one queue. The times are the Java client's, and
// brokers allow for them.
class Tenure {
 public:
  [[nodiscard]] bool IsDue(MonoTime now) const { return !asked_at_ && now >= due_; }

  void OnAsked(MonoTime now) { asked_at_ = now; }

  void OnAnswer(const Result<bool>& granted) {
    const MonoTime asked_at = *asked_at_;
    asked_at_.reset();
    due_ = asked_at + (granted == true ? kRenewalPeriod : kRetryPeriod);
    if (!granted) return;
    contested_ = !*granted;
    trusted_until_ = *granted ? asked_at + kTrust : MonoTime();
  }

  [[nodiscard]] bool asking() const { return asked_at_.has_value(); }
  [[nodiscard]] bool contested() const { return contested_; }  // Another member has it.
  [[nodiscard]] MonoTime trusted_until() const { return trusted_until_; }

 private:
  static constexpr Duration kTrust = 30s;
  static constexpr Duration kRenewalPeriod = 5s;
  static constexpr Duration kRetryPeriod = 300ms;

  std::optional<MonoTime> asked_at_;
  MonoTime due_;
  MonoTime trusted_until_;
  bool contested_ = false;
};

}  // namespace settle::client
