#include "client/feed.h"

#include <algorithm>
#include <utility>

#include "client/failures.h"
#include "client/lifetime.h"
#include "sdk/progress.h"
#include "sdk/topic.h"

namespace settle::client {
namespace {

constexpr Duration kLongPoll = 15s;
constexpr int32_t kMessagesPerPull = 1024;  // Brokers also limit a reply's bytes.
constexpr Duration kCommitPeriod = 200ms;
constexpr Duration kPauseAfterTrouble = 500ms;

}  // namespace

Feed::Feed(Member& member, const Interest& interest, Broker broker, int32_t queue, Start start)
    : member_(member),
      interest_(interest),
      broker_(std::move(broker)),
      queue_(queue),
      start_if_new_(start.if_new),
      offset_(start.known),
      is_new_(member.options.broadcast) {
  ++member_.queues;
}

template <typename Request, typename Then>
void Feed::Ask(sdk::Connection& broker, const Request& request, Then then) {
  asking_ = true;
  sdk::Call(broker, request, WhileAlive(this, [then](Feed& feed, const auto& reply) {
              feed.asking_ = false;
              then(reply);
              feed.Advance();
              feed.member_.on_progress();
            }));
}

void Feed::Advance() {
  if (gone_) return;
  const MonoTime now = member_.Now();
  sdk::Connection* broker = broker_.connection();
  const bool is_ours = !needs_lock() || now < tenure_.trusted_until();
  if (shelf_ && !is_ours) {
    may_commit_ = false;  // Another member may have read on.
    Release();
  }
  const Level level = shelf_ ? Tend(broker, now) : Level();
  if (released_ && !level.is_busy) return Leave(broker);
  if (broker == nullptr) return;

  if (needs_lock() && tenure_.IsDue(now)) Lock(*broker, now);
  if (!released_ && is_ours && now >= retry_at_) {
    if (!shelf_ && !asking_) Locate(*broker);
    if (level.has_room && !pulling_) Pull(*broker, level.next);
  }
  if (may_commit_ && offset_ != offset_stored_ && !asking_ && now >= commit_at_) Commit(*broker);
}

void Feed::Release() {
  if (std::exchange(released_, true) || !shelf_) return;
  member_.stock.Edit(shelf_, [](Shelf& shelf) { shelf.closed = true; });
}

bool Feed::IsUnderWay() const {
  return (shelf_ && !asking_) || trouble_ || tenure_.contested() ||
         (broker_.connection() == nullptr && !broker_.opening());
}

Feed::Level Feed::Tend(sdk::Connection* broker, MonoTime now) {
  const size_t share = std::max<size_t>(member_.options.max_buffered_bytes / member_.queues, 1);
  std::vector<Item*> failed;
  member_.stock.Edit(shelf_, [&](Shelf& shelf) { failed.swap(shelf.failed); });
  for (Item* item : failed) DealWithFailure(member_, shelf_, item, broker);

  Level level;
  member_.stock.Edit(shelf_, [&](Shelf& shelf) {
    Window& window = shelf.window;
    window.Wake(now);
    if (needs_lock()) shelf.open_until = tenure_.trusted_until();
    if (!moved_) offset_ = window.committable();
    level = {
        .next = window.next(), .has_room = window.bytes() < share, .is_busy = window.out() > 0};
    shelf.alert_below_bytes = level.has_room ? 0 : share;
  });
  return level;
}

void Feed::Lock(sdk::Connection& broker, MonoTime now) {
  tenure_.OnAsked(now);
  sdk::Call(broker, sdk::LockQueue{lock()},
            WhileAlive(this, [](Feed& feed, const Result<bool>& granted) {
              feed.tenure_.OnAnswer(granted);
              if (!granted) feed.Note(granted.error());
              feed.Advance();
              feed.member_.on_progress();
            }));
}

void Feed::Locate(sdk::Connection& broker) {
  if (offset_) return Open(*offset_);
  if (is_new_) {
    const auto end =
        start_if_new_ == StartAt::kOldest ? sdk::QueueEnd::kOldest : sdk::QueueEnd::kNext;
    return Ask(broker, sdk::FindOffset{topic(), queue_, end}, [this](const auto& offset) {
      if (offset) return Open(*offset);
      Note(offset.error());
      is_new_ = member_.options.broadcast;  // By the next attempt, the group may have begun.
    });
  }
  Ask(broker, sdk::QueryOffset{group(), topic(), queue_}, [this](const auto& stored) {
    if (!stored) return Note(stored.error());
    is_new_ = !stored->has_value();
    if (!is_new_) Open(**stored);
  });
}

void Feed::Open(QueueOffset offset) {
  trouble_.reset();
  offset_ = offset;
  // A new group's start must be stored, or the next member would choose another.
  may_commit_ = !member_.options.broadcast && (is_new_ || !released_);
  if (released_) return;
  const auto alert = [&network = member_.cluster.network(),
                      advance = WhileAlive(this, [](Feed& feed) {
                        feed.Advance();
                        if (feed.released_) feed.member_.on_progress();
                      })] { network.Post(advance); };
  shelf_ = std::make_shared<Shelf>(
      Shelf{.broker = broker_.name, .alert = alert, .window = {offset, member_.options.ordered}});
}

void Feed::Pull(sdk::Connection& broker, QueueOffset from) {
  const wire::Subscription& wanted = interest_.subscription;
  pulling_ = true;
  sdk::Call(broker,
            sdk::Pull{.group = group(),
                      .topic = topic(),
                      .queue = queue_,
                      .offset = from,
                      .max_messages = kMessagesPerPull,
                      .filter = {wanted.language, wanted.expression},
                      .wait = kLongPoll},
            WhileAlive(this, [from](Feed& feed, const Result<sdk::Pulled>& pulled) {
              feed.pulling_ = false;
              if (feed.released_) return;
              const Status taken = pulled ? feed.OnPulled(from, *pulled) : Fail(pulled.error());
              taken ? feed.trouble_.reset() : feed.Note(taken.error());
              feed.Advance();
            }));
}

Status Feed::OnPulled(QueueOffset from, const sdk::Pulled& pulled) {
  if (pulled.result == wire::ResultCode::kOffsetMoved) {
    member_.cluster.reporter().Report(
        fmt::format("queue {} of '{}' goes on from offset {}, not {}", queue_, topic(),
                    pulled.next_offset, from),
        {Code::kConflict, "the group was reset, or the broker does not have that offset"});
    moved_ = true;
    offset_ = pulled.next_offset;
    Release();
    return {};
  }
  SETTLE_ASSIGN(Page page, Page::Read(pulled.messages, from, pulled.next_offset, interest_.tags));
  member_.stock.Edit(shelf_, [&page](Shelf& shelf) { shelf.window.Add(std::move(page)); });
  return {};
}

// One at a time, and never riding on a pull: RocketMQ would let an earlier one overtake a later.
void Feed::Commit(sdk::Connection& broker) {
  commit_at_ = member_.Now() + kCommitPeriod;
  Ask(broker, sdk::CommitOffset{group(), topic(), queue_, *offset_},
      [this, offset = offset_](const Status& stored) {
        if (stored) offset_stored_ = offset;
        if (!stored && last_commit_) Report("store the offset of", stored.error());
        last_commit_ = stored;
      });
}

void Feed::Leave(sdk::Connection* broker) {
  shelf_.reset();
  if (asking_ || tenure_.asking() || broker_.opening()) return;
  if (std::exchange(may_commit_, false) && offset_ != offset_stored_) {
    if (broker != nullptr) return Commit(*broker);
    last_commit_ = Fail(broker_.WhyAway());
  }
  if (broker != nullptr && std::exchange(tenure_, {}).trusted_until() != MonoTime()) {
    return Ask(*broker, sdk::UnlockQueue{lock()}, [](const Status&) {});
  }
  gone_ = true;
}

void Feed::Note(const Error& trouble) {
  if (!trouble_) Report("read", trouble);
  trouble_ = trouble;
  retry_at_ = member_.Now() + kPauseAfterTrouble;
  // RocketMQ forgets the latest offsets when it crashes.
  if (trouble.code == Code::kIo) offset_stored_.reset();
}

void Feed::Report(std::string_view verb, const Error& error) const {
  if (error.code == Code::kIo) return;  // The link reports that, once for all its queues.
  member_.cluster.reporter().Report(
      fmt::format("cannot {} queue {} of '{}'", verb, queue_, topic()), error);
}

}  // namespace settle::client
