#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace settle::node {

// Counts messages over the last day, more coarsely the older they are. It takes memory only for
// the periods that had any. Times are since counting began, and never go back.
class Meter {
 public:
  using Seconds = std::chrono::seconds;

  struct Amount {
    uint64_t messages = 0;
    uint64_t bytes = 0;

    void operator+=(const Amount& more) {
      messages += more.messages;
      bytes += more.bytes;
    }
  };

  // All that was counted in the last `span`.
  struct Flow {
    Amount amount;
    Seconds span{1};

    [[nodiscard]] double PerSecond(uint64_t count) const {
      return static_cast<double>(count) / static_cast<double>(span.count());
    }
    [[nodiscard]] double rate() const { return PerSecond(amount.messages); }
  };

  void Add(Seconds now, const Amount& amount) {
    if (periods_.empty() || now >= periods_.back().start + kFinestGrain) OpenPeriod(now);
    periods_.back().amount += amount;
  }

  // The span is the window, stretched back to the start of a period: by less than 5 seconds for up
  // to a minute, 5 minutes for up to an hour, and otherwise an hour. Requires: at most a day.
  [[nodiscard]] Flow Over(Seconds window, Seconds now) const;

 private:
  static constexpr Seconds kFinestGrain{5};

  struct Period {
    Seconds start{};
    Amount amount;
  };

  static Seconds GrainOf(Seconds window);
  static Seconds StartOf(Seconds window, Seconds now);
  void OpenPeriod(Seconds now);

  std::vector<Period> periods_;  // Oldest first.
};

}  // namespace settle::node
