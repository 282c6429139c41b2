#include "callback/feed.h"

#include "base/logging.h"
#include "base/text.h"
#include "broker/callbacks.h"
#include "broker/retries.h"

namespace settle::callback {
namespace {

// A receive cannot be called off, so this is how long it may go on with old settings.
constexpr Duration kReceiveWait = 5s;
constexpr Duration kPauseAfterBadRead = 1s;
// A thousand feeds may be short of room at once, and each look costs the others time.
constexpr Duration kPauseForRoom = 500ms;
// One with attempts in flight is woken as they end, so it is in no hurry.
constexpr Duration kPauseForMoreRoom = 10s;

}  // namespace

const broker::Group* Feed::FindGroup() const { return shared_.ledger.state().groups.Find(group_); }

Standing Feed::standing() const {
  return pace_.healthy() ? Standing::kHealthy : Standing::kDoubtful;
}

MonoTime Feed::Advance(Deliveries& starting, size_t others_waiting) {
  const broker::Group* group = FindGroup();
  if (group == nullptr || group->callback->paused) {
    GiveBack({ready_.begin(), ready_.end()});
    ready_.clear();
    return kNever;
  }
  if (target_ == nullptr) {
    target_ = std::make_shared<Target>(group->config.name, *group->callback);
    filter_ =
        broker::CompileFilter(group->callback->filter_language, group->callback->filter).value();
  }
  const MonoTime next_start = StartReady(*group, starting, others_waiting);
  return std::min(next_start, ReceiveMore(target_->settings()));
}

MonoTime Feed::StartReady(const broker::Group& group, Deliveries& starting, size_t others_waiting) {
  const broker::Callback& settings = target_->settings();
  const MonoTime now = shared_.ledger.clock().Mono();
  const WallTime latest_end = shared_.ledger.clock().Wall() + settings.timeout + 1min;
  Allowance& allowance = shared_.Of(standing());
  size_t& own = in_flight_[Raw(standing())];

  // What it took while it was healthy is room that healthy endpoints need.
  const auto unwanted = [&](const Delivery& delivery) {
    return delivery.receipt.until < latest_end || !broker::IsLeased(group, delivery.receipt) ||
           (delivery.held_as == Standing::kHealthy && !pace_.healthy());
  };
  Deliveries given_back;
  MonoTime again = kNever;
  for (; !ready_.empty(); ready_.pop_front()) {
    const std::shared_ptr<Delivery>& delivery = ready_.front();
    if (unwanted(*delivery)) {
      given_back.push_back(delivery);
      continue;
    }
    if (in_flight() >= pace_.Window(settings.concurrency)) break;
    if (now < pace_.next_start() || !allowance.MayStart(own)) {
      const Duration pause = own == 0 ? kPauseForRoom : kPauseForMoreRoom;
      again = now < pace_.next_start() ? pace_.next_start() : now + pause;
      break;
    }
    // At random, so that endpoints that failed together are not tried together.
    const double spread = std::uniform_real_distribution(0.5, 1.5)(shared_.random);
    pace_.OnStart(now, spread * static_cast<double>(others_waiting));
    allowance.OnStart(own);
    delivery->target = target_;
    delivery->posted_as = standing();
    starting.push_back(delivery);
  }
  GiveBack(std::move(given_back));
  return again;
}

MonoTime Feed::ReceiveMore(const broker::Callback& settings) {
  const Standing held_as = pace_.untried() && in_hand_ == 0 ? Standing::kUntried : standing();
  if (receiving_[Raw(held_as)]) return kNever;
  Allowance& allowance = shared_.Of(held_as);
  const int appetite = allowance.MayReceiveAhead()
                           ? pace_.Appetite(settings.concurrency, in_flight())
                           : std::min(in_flight() + 1, pace_.Window(settings.concurrency));
  // Few large receives cost less than many small ones.
  const int wanted = appetite - in_hand_;
  if (wanted < std::max(1, (appetite - in_flight()) / 2)) return kNever;

  const broker::Topic* topic = shared_.ledger.state().topics.Find(settings.topic);
  const MonoTime now = shared_.ledger.clock().Mono();
  if (topic == nullptr || !allowance.MayReceive(bytes_in_hand_) || now < next_receive_) {
    return now + kPauseForRoom;
  }
  // The topic may have gained queues, or been made again.
  const Status started = shared_.ledger.Decide([&](const broker::Decision& decision) {
    broker::StartLeasing(decision, *FindGroup(), *topic, /*from_oldest=*/true);
    return Status();
  });
  if (!started) return now;

  receiving_[Raw(held_as)] = true;
  shared_.leases.Receive(
      allowance,
      {.group = group_,
       .topic = topic->id,
       .filter = filter_,
       .max_messages = settings.ordered || held_as == Standing::kUntried ? 1 : wanted,
       .terms = broker::TermsOf(settings),
       .wait = kReceiveWait},
      [self = shared_from_this(), held_as](const auto& received) {
        self->OnReceived(held_as, received);
      });
  return kNever;
}

void Feed::OnReceived(Standing held_as, const Result<node::Received>& received) {
  receiving_[Raw(held_as)] = false;
  shared_.wake(group_);
  const broker::Group* group = FindGroup();
  if (!received) next_receive_ = shared_.ledger.clock().Mono() + kPauseAfterBadRead;
  if (!received || received->parts.empty() || group == nullptr) return;

  const WallTime until = received->issued_at + broker::TermsOf(*group->callback).time;
  Deliveries leased;
  for (const node::Received::Part& part : received->parts) {
    for (const wire::Message& message : part.messages) {
      Delivery& delivery = *leased.emplace_back(std::make_shared<Delivery>());
      delivery.group = group_;
      delivery.receipt = {part.queue, message.offset, received->issued_at, until};
      delivery.held_as = held_as;
      delivery.Keep(message);
      ++in_hand_;
      bytes_in_hand_ += delivery.footprint();
      shared_.Of(held_as).Hold(delivery.footprint());
    }
  }
  shared_.ledger.gate().After([self = shared_from_this(), leased = std::move(leased)] {
    self->ready_.insert(self->ready_.end(), leased.begin(), leased.end());
    self->shared_.wake(self->group_);
  });
}

void Feed::Finish(const broker::Decision& decision, const Delivery& delivery) {
  shared_.Of(delivery.posted_as).OnFinish(in_flight_[Raw(delivery.posted_as)]);
  Release(delivery);
  const broker::Group* group = FindGroup();
  if (group == nullptr) return;
  Record(decision, *group, delivery);

  const Verdict& verdict = delivery.verdict;
  const bool was_tripped = pace_.tripped();
  pace_.OnVerdict(verdict, group->callback->concurrency, shared_.ledger.clock().Mono());
  if (pace_.tripped() && !was_tripped) {
    LogWarning("callback '{0}' is failing: {1}; see `settle callback attempts '{0}'`",
               group->config.name,
               verdict.status == 0 ? verdict.excerpt : fmt::format("HTTP {}", verdict.status));
  }
  if (verdict.kind == Verdict::Kind::kGone && !group->callback->paused) {
    broker::Callback paused = *group->callback;
    paused.paused = "its endpoint answered 410 Gone";
    if (broker::AlterCallback(decision, *group, paused)) {
      LogWarning(
          "callback '{0}' is paused: {1}; when it is back, run `settle callback resume '{0}'`",
          group->config.name, *paused.paused);
    }
  }
}

void Feed::Record(const broker::Decision& decision, const broker::Group& group,
                  const Delivery& delivery) {
  const Verdict& verdict = delivery.verdict;
  std::optional<Duration> least_wait = verdict.retry_after;
  if (verdict.kind == Verdict::Kind::kUnsendable) {
    least_wait.reset();
  } else if (verdict.kind != Verdict::Kind::kDelivered && group.callback->jitter) {
    const Duration wait = broker::BackOff(group.config, delivery.message.reconsume_count);
    const Duration jitter(
        std::uniform_int_distribution<int64_t>(0, wait.count() / 10)(shared_.random));
    least_wait = std::max(verdict.retry_after, wait + jitter);
  }
  broker::FinishAttempt(decision, group, delivery.receipt, delivery.message,
                        {.started_at = delivery.started_at,
                         .took = verdict.took,
                         .succeeded = verdict.kind == Verdict::Kind::kDelivered,
                         .status = verdict.status,
                         .reply = verdict.excerpt},
                        least_wait);
}

void Feed::GiveBack(Deliveries deliveries) {
  if (deliveries.empty()) return;
  shared_.ledger.DecideWhenRoom([self = shared_from_this(), deliveries = std::move(deliveries)](
                                    const broker::Decision& decision) {
    const broker::Group* group = self->FindGroup();
    for (const auto& delivery : deliveries) {
      self->Release(*delivery);
      // It fails only if the lease has ended already.
      if (group != nullptr) {
        (void)broker::GiveBack(decision, *group, delivery->receipt, 0ms, /*failed=*/false);
      }
    }
    self->shared_.wake(self->group_);
  });
}

void Feed::Release(const Delivery& delivery) {
  --in_hand_;
  bytes_in_hand_ -= delivery.footprint();
  shared_.Of(delivery.held_as).Release(delivery.footprint());
}

}  // namespace settle::callback
