#include "node/timers.h"

#include "base/logging.h"
#include "broker/row_keys.h"
#include "broker/timers.h"

namespace settle::node {
namespace {

constexpr size_t kMostTimersInRound = 1024;
constexpr size_t kMostBytesLoaded = 1 * kMiB;
constexpr broker::TimerId kNoTimer{.due = WallTime::max()};

}  // namespace

struct Timers::Round {
  struct Due {
    broker::TimerId id;
    broker::Timer timer;
  };

  store::Rows rows;
  std::deque<Due> due;
};

Timers::Timers(Ledger& ledger) : ledger_(ledger) { ledger.Watch(*this); }

void Timers::OnChange(const broker::Change& change, Position position) {
  if (const auto* set = std::get_if<broker::TimerSet>(&change)) {
    earliest_ = std::min(earliest_, {set->due, position});
  }
}

void Timers::Tick() {
  if (try_again_at_ && *try_again_at_ <= ledger_.clock().Mono()) {
    try_again_at_.reset();
    earliest_ = {};
  }
  if (in_round_ || earliest_.due > ledger_.clock().Wall()) return;
  in_round_ = true;
  ledger_.store().tables().Scan(broker::TimerKey(std::exchange(earliest_, kNoTimer)),
                                std::string(broker::kAfterTimerKeys), kMostTimersInRound,
                                [this](Result<store::Rows> rows) { OnScanned(std::move(rows)); });
}

void Timers::OnScanned(Result<store::Rows> rows) {
  if (!rows) {
    in_round_ = false;
    return TryAgainLater(rows.error());
  }
  if (rows->resume()) earliest_ = std::min(earliest_, broker::ParseTimerKey(*rows->resume()));

  const auto round = std::make_shared<Round>(Round{.rows = std::move(*rows)});
  const WallTime now = ledger_.clock().Wall();
  for (const std::string& key : round->rows.keys()) {
    const broker::TimerId id = broker::ParseTimerKey(key);
    if (id.due > now) {
      earliest_ = std::min(earliest_, id);
      break;
    }
    if (Result<broker::Timer> timer = broker::DecodeTimer(*round->rows.Find(key))) {
      round->due.push_back({id, std::move(*timer)});
    } else {
      TryAgainLater(timer.error());
    }
  }
  LoadMessages(round);
}

void Timers::LoadMessages(const RoundPtr& round) {
  if (round->due.empty()) {
    in_round_ = false;
    return Tick();
  }
  std::vector<Position> positions;
  positions.reserve(round->due.size());
  for (const Round::Due& due : round->due) positions.push_back(due.timer.message);
  ledger_.store().messages().Load(
      std::move(positions), kMostBytesLoaded, [this, round](auto loaded) {
        ledger_.DecideWhenRoom([this, round, loaded = std::move(loaded)](const auto& decision) {
          for (const auto& message : loaded) Fire(decision, *round, message);
          LoadMessages(round);
        });
      });
}

void Timers::Fire(const broker::Decision& decision, Round& round,
                  const Result<store::LoadedMessage>& message) {
  const Round::Due due = std::move(round.due.front());
  round.due.pop_front();
  if (round.rows.Find(broker::TimerKey(due.id)) == nullptr) return;  // It has ended meanwhile.
  if (!message) return TryAgainLater(message.error());
  const Status fired = broker::FireTimer(decision, due.id, due.timer, *message);
  if (!fired) TryAgainLater(fired.error());
}

// The timer stays set, and those after it go ahead.
void Timers::TryAgainLater(const Error& why) {
  if (try_again_at_) return;
  LogError("a timer cannot fire, and will be tried again each minute: {}", why.message);
  try_again_at_ = ledger_.clock().Mono() + 1min;
}

}  // namespace settle::node
