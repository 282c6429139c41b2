#include "node/timers.h"

#include "base/logging.h"
#include "broker/firing.h"
#include "broker/row_keys.h"
#include "broker/timers.h"

namespace settle::node {
namespace {

constexpr size_t kMostTimersInRound = 1024;
constexpr broker::TimerId kNoTimer{.due = WallTime::max()};

}  // namespace

struct Timers::Due {
  broker::TimerId id;
  broker::Timer timer;
};

Timers::Timers(Ledger& ledger, Fetcher& fetcher, broker::Producers& producers)
    : ledger_(ledger), fetcher_(fetcher), producers_(producers) {
  ledger.Watch(*this);
}

void Timers::Recall(std::string topic, broker::TimerId id, Position message,
                    std::function<void(const Status&)> done) {
  const std::string key = broker::TimerKey(id);
  auto decide = [topic = std::move(topic), id, key, message](
                    const auto& decision, const store::Rows& rows, const Loaded& loaded) -> Status {
    if (loaded && loaded->message.topic != topic) {
      return Fail(Code::kConflict, "the recall handle is of another topic");
    }
    return broker::Recall(decision, id, rows.Find(key), message);
  };
  fetcher_.Add({{key}, message, std::move(decide), std::move(done)});
}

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
  if (ledger_.store().headroom() == Headroom::kNoCopies) return;
  in_round_ = true;
  ledger_.store().tables().Scan(broker::TimerKey(std::exchange(earliest_, kNoTimer)),
                                std::string(broker::kAfterTimerKeys), kMostTimersInRound,
                                [this](Result<store::Rows> rows) { OnScanned(std::move(rows)); });
}

Duration Timers::Overdue() const {
  const WallTime now = ledger_.clock().Wall();
  return earliest_.due > WallTime() && earliest_.due < now ? now - earliest_.due : 0ms;
}

void Timers::OnScanned(Result<store::Rows> rows) {
  if (!rows) {
    in_round_ = false;
    return TryAgainLater(rows.error());
  }
  if (rows->resume()) earliest_ = std::min(earliest_, broker::ParseTimerKey(*rows->resume()));

  std::vector<Due> due;
  std::vector<std::optional<Position>> messages;
  const WallTime now = ledger_.clock().Wall();
  for (const std::string& key : rows->keys()) {
    const broker::TimerId id = broker::ParseTimerKey(key);
    if (id.due > now) {
      earliest_ = std::min(earliest_, id);
      break;
    }
    if (auto timer = broker::DecodeRow<broker::Timer>(*rows->Find(key))) {
      messages.emplace_back(timer->message.position);
      due.push_back({id, std::move(*timer)});
    } else {
      TryAgainLater(timer.error());
    }
  }
  auto fire = [this, rows = std::move(*rows), due = std::move(due)](
                  const broker::Decision& decision, size_t index, const Loaded& message) {
    // It may have ended meanwhile.
    if (rows.Find(broker::TimerKey(due[index].id)) != nullptr) Fire(decision, due[index], message);
  };
  DecideOnEach(ledger_, std::move(messages), std::move(fire), [this] {
    in_round_ = false;
    Tick();
  });
}

void Timers::Fire(const broker::Decision& decision, const Due& due, const Loaded& message) {
  if (!message) return TryAgainLater(message.error());
  // The clock may have been set back meanwhile.
  if (due.id.due <= decision.now) {
    const Status fired = broker::FireTimer(decision, producers_, due.id, due.timer, *message);
    if (fired) return;
    if (fired.error().code != Code::kNoSpace) return TryAgainLater(fired.error());
  }
  earliest_ = std::min(earliest_, due.id);
}

// The timer stays set, and those after it go ahead.
void Timers::TryAgainLater(const Error& why) {
  if (try_again_at_) return;
  LogError("a timer cannot fire, and will be tried again each minute: {}", why.message);
  try_again_at_ = ledger_.clock().Mono() + 1min;
}

}  // namespace settle::node
