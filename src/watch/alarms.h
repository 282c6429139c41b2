#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "broker/alarm.h"

namespace settle::watch {

using broker::Alarm;

// "lag/billing", or "disk" for one with no subject.
std::string IdOf(const Alarm& alarm);

class Alarms;

// What is wrong at this moment.
class Concerns {
 public:
  explicit Concerns(const Alarms& alarms) : alarms_(alarms) {}

  // The alarm is raised once it has been added at every review for `patience`.
  void Add(Alarm alarm, Duration patience = {}) { all_.push_back({std::move(alarm), patience}); }

  // So that a measure can be held to a lower limit to clear than it had to pass.
  [[nodiscard]] bool IsRaised(std::string kind, std::string subject = {}) const;

 private:
  friend class Alarms;

  struct Concern {
    Alarm alarm;
    Duration patience{};
  };

  const Alarms& alarms_;
  std::vector<Concern> all_;
};

// Turns concerns, which come and go, into alarms that are fit to wake someone, and logs them.
class Alarms {
 public:
  // It is called about once a second on the loop's thread, and must answer from memory.
  using Source = std::function<void(Concerns&)>;

  // An alarm falls when its cause has been gone for kCalm. If it is back within kRelapse, or was
  // raised before this start, that takes kLongCalm.
  static constexpr Duration kCalm = 5s;
  static constexpr Duration kLongCalm = 3min;
  static constexpr Duration kRelapse = 10min;

  // Further warnings of a kind are counted in one, whose subject is "*".
  static constexpr size_t kMostOfAKind = 20;

  struct Listed {
    const Alarm* alarm = nullptr;
    bool clearing = false;  // Its cause has gone.
  };

  // `inherited` are those that an earlier process left raised, by id.
  Alarms(const Clock& clock, const std::map<std::string, Alarm>& inherited);

  // What `source` uses must last as long as this is ticked or reviewed.
  void Add(Source source) { sources_.push_back(std::move(source)); }

  // Reviews, if that is due.
  void Tick();
  void Review();

  // By id. An inherited one stands here until it clears.
  [[nodiscard]] const std::map<std::string, Alarm>& raised() const { return raised_; }

  // The critical ones first, and then the oldest. An inherited one is left out until its cause is
  // seen again. Valid until the next review.
  [[nodiscard]] std::vector<Listed> List() const;

 private:
  enum class Level : uint8_t { kNone, kWarning, kCritical };
  enum class Trend : uint8_t { kSteady, kRising, kFalling };

  struct Track {
    Level level{};
    Trend trend{};
    MonoTime trend_since;
    std::optional<MonoTime> fell_at;
    bool relapsed = false;
    bool inherited = false;
    uint64_t seen_at_review = 0;
  };

  // Returns false if it is due to be raised, but there are too many of its kind.
  bool See(Concerns::Concern concern);
  void Miss(const std::string& id, Track& track);
  // Whether the track has been heading for this level for long enough to take it.
  bool IsDue(Track& track, Level level, Duration patience) const;
  void Move(Track& track, Level level) const;

  const Clock& clock_;
  std::vector<Source> sources_;
  std::map<std::string, Track> tracks_;
  std::map<std::string, Alarm> raised_;
  std::map<std::string, size_t> raised_by_kind_;
  uint64_t reviews_ = 0;
  MonoTime now_;  // Of the latest review.
  MonoTime due_at_;
};

}  // namespace settle::watch
