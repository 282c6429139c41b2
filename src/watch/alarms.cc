#include "watch/alarms.h"

#include <algorithm>
#include <tuple>

#include "base/counted.h"
#include "base/logging.h"

namespace settle::watch {
namespace {

constexpr std::string_view kTheOthers = "*";

Alarm AlarmForOthers(const std::string& kind, size_t count) {
  return {.kind = kind,
          .subject = std::string(kTheOthers),
          .detail = fmt::format("{} not listed, of the kind '{}'.",
                                Counted(count, "more alarm is", "more alarms are"), kind),
          .cure = "Look for what the others have in common. These are raised as those clear."};
}

}  // namespace

std::string IdOf(const Alarm& alarm) {
  return alarm.subject.empty() ? alarm.kind : alarm.kind + '/' + alarm.subject;
}

bool Concerns::IsRaised(std::string kind, std::string subject) const {
  return alarms_.raised().contains(IdOf({std::move(kind), std::move(subject)}));
}

Alarms::Alarms(const Clock& clock, const std::map<std::string, Alarm>& inherited)
    : clock_(clock), raised_(inherited) {
  for (const auto& [id, alarm] : inherited) {
    tracks_[id] = {.level = alarm.critical ? Level::kCritical : Level::kWarning, .inherited = true};
    ++raised_by_kind_[alarm.kind];
  }
}

void Alarms::Tick() {
  if (clock_.Mono() >= due_at_) Review();
}

void Alarms::Review() {
  now_ = clock_.Mono();
  ++reviews_;
  Concerns concerns(*this);
  for (const Source& source : sources_) source(concerns);
  // Thousands of them must not take the loop's time from sends.
  due_at_ = now_ + std::min<Duration>(1s + std::ssize(concerns.all_) * 2ms, 10s);

  std::map<std::string, size_t> left_out;
  for (Concerns::Concern& concern : concerns.all_) {
    const std::string kind = concern.alarm.kind;
    if (!See(std::move(concern))) ++left_out[kind];
  }
  for (const auto& [kind, count] : left_out) See({AlarmForOthers(kind, count)});

  for (auto& [id, track] : tracks_) {
    if (track.seen_at_review != reviews_) Miss(id, track);
  }
  std::erase_if(tracks_, [this](const auto& entry) {
    const Track& track = entry.second;
    const bool remembered = track.fell_at && now_ - *track.fell_at < kRelapse;
    return track.level == Level::kNone && track.trend == Trend::kSteady && !remembered;
  });
}

bool Alarms::See(Concerns::Concern concern) {
  Alarm& seen = concern.alarm;
  const std::string id = IdOf(seen);
  Track& track = tracks_[id];
  track.seen_at_review = reviews_;
  track.inherited = false;

  const Level level = seen.critical ? Level::kCritical : Level::kWarning;
  const bool moves = IsDue(track, level, concern.patience);
  if (track.level == Level::kNone) {
    if (!moves) return true;
    size_t& of_its_kind = raised_by_kind_[seen.kind];
    if (of_its_kind >= kMostOfAKind && !seen.critical && seen.subject != kTheOthers) return false;
    ++of_its_kind;
    seen.since = clock_.Wall();
  } else {
    seen.since = raised_.at(id).since;
  }
  if (moves) {
    Move(track, level);
    LogLine(seen.critical ? Severity::kError : Severity::kWarning,
            fmt::format("alarm {}: {} {}", id, seen.detail, seen.cure));
  }
  seen.critical = track.level == Level::kCritical;
  raised_[id] = std::move(seen);
  return true;
}

void Alarms::Miss(const std::string& id, Track& track) {
  if (!IsDue(track, Level::kNone, {})) return;
  Move(track, Level::kNone);
  --raised_by_kind_[raised_.at(id).kind];
  raised_.erase(id);
  LogInfo("alarm {} has cleared", id);
}

bool Alarms::IsDue(Track& track, Level level, Duration patience) const {
  Trend trend = Trend::kSteady;
  if (level != track.level) trend = level > track.level ? Trend::kRising : Trend::kFalling;
  if (std::exchange(track.trend, trend) != trend) track.trend_since = now_;
  const Duration calm = track.relapsed || track.inherited ? kLongCalm : kCalm;
  return trend != Trend::kSteady &&
         now_ - track.trend_since >= (trend == Trend::kRising ? patience : calm);
}

void Alarms::Move(Track& track, Level level) const {
  if (level < track.level) {
    track.fell_at = now_;
  } else {
    track.relapsed = track.fell_at && now_ - *track.fell_at < kRelapse;
  }
  track.level = level;
  track.trend = Trend::kSteady;
}

std::vector<Alarms::Listed> Alarms::List() const {
  std::vector<Listed> listed;
  for (const auto& [id, alarm] : raised_) {
    const Track& track = tracks_.at(id);
    if (!track.inherited) listed.push_back({&alarm, track.seen_at_review != reviews_});
  }
  std::ranges::stable_sort(listed, {}, [](const Listed& each) {
    return std::tuple(!each.alarm->critical, each.alarm->subject == kTheOthers, each.alarm->since);
  });
  return listed;
}

}  // namespace settle::watch
