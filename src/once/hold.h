#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "once/lock_store.h"
#include "once/schedule.h"

namespace settle::once {

// Kept apart, so that a back end that hangs cannot delay the news that a lock is lost.
struct Background {
  Schedule alarms{1};
  Schedule calls{4};
};

// Releases `lease` at `time`, and tries again until the back end answers.
void ReleaseLater(Background& background, std::shared_ptr<Lease> lease, BootClock::Time time);

// A granted lock: renews it, judges when it is lost, and gives it back. Thread-safe.
class Hold : public std::enable_shared_from_this<Hold> {
 public:
  struct Terms {
    std::string name;
    Lease::Grant grant;
    BootClock::Time began;  // The first term began no sooner.
    Duration min_hold;
    std::optional<Duration> max_hold;
  };

  static std::shared_ptr<Hold> Start(Background& background, std::shared_ptr<Lease> lease,
                                     Terms terms);
  Hold(Background& background, std::shared_ptr<Lease> lease, Terms terms);

  [[nodiscard]] int64_t token() const { return terms_.grant.token; }
  [[nodiscard]] std::stop_token lost() const { return lost_.get_token(); }

  // As Lock describes them. Release() may be called only once.
  Status Check();
  Duration TimeLeft();
  Status Release();

 private:
  void Renew();
  Status ReleaseNow();

  // These need mutex_.
  void BeginTerm(BootClock::Time began);
  void RenewAt(BootClock::Time time);
  void CancelTasks();
  Status Judge();
  void Lose(std::string_view reason);

  [[nodiscard]] tl::unexpected<Error> Lost(std::string_view reason) const;

  Background& background_;
  const std::shared_ptr<Lease> lease_;
  const Terms terms_;
  const BootClock::Time granted_ = BootClock::Now();
  std::stop_source lost_;

  std::mutex mutex_;
  Status state_;  // Once it has failed, it stays so.
  BootClock::Time trusted_until_;
  BootClock::Time term_end_;
  bool last_term_ = false;
  std::string trouble_;  // Why the latest renewal failed.
  Schedule::Ticket alarm_;
  Schedule::Ticket next_call_;
};

}  // namespace settle::once
