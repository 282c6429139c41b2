#include "migrate/waiting.h"

#include <algorithm>
#include <ranges>

#include "base/checksum.h"
#include "base/hash_map.h"
#include "base/text.h"
#include "migrate/tables.h"
#include "wire/properties.h"

namespace settle::migrate {
namespace {

using wire::Arrival;

std::optional<int64_t> NumberProperty(const wire::Message& message, std::string_view name) {
  const auto number = ParseNumber<int64_t>(wire::FindProperty(message.properties, name));
  return number && *number >= 0 && *number < int64_t{1} << 60 ? number : std::nullopt;
}

uint64_t TimerName(WallTime slot, std::string_view id) { return Hash64(id, ToMillis(slot)); }

// Reads one broker's parts of the cut.
class WaitingFinder {
 public:
  WaitingFinder(const SourceBroker& broker, const BrokerCut& cut, Target& target, Waiting& into)
      : broker_(broker), cut_(cut), target_(target), into_(into) {}

  Status Read(Link& link) {
    std::vector<WaitingPart> parts = cut_.parts;
    // A half is open only if no other part speaks of it.
    std::ranges::stable_partition(
        parts, [](const WaitingPart& part) { return part.kind != Waits::kHalves; });
    for (const WaitingPart& part : parts) {
      const auto topic = broker_.topics.find(part.topic);
      if (topic == broker_.topics.end() || part.queue >= std::ssize(topic->second.queues)) continue;
      into_.partly_expired |= topic->second.queues[part.queue].first > part.extent.first;
      const SourceQueue queue{&broker_, topic->first, part.queue};
      SETTLE_TRY(ForEachMessage(link, queue, part.extent, [&](const wire::Message& message) {
        return Meet(part, queue, message);
      }));
    }
    AddUnacknowledged();
    for (WaitingLine& line : std::views::values(into_.lines)) {
      if (line.queue.broker == &broker_) {
        std::erase_if(line.waiters,
                      [this](const Waiter& waiter) { return called_off_.contains(waiter.name); });
      }
    }
    return {};
  }

 private:
  Status Meet(const WaitingPart& part, const SourceQueue& queue, const wire::Message& message) {
    switch (part.kind) {
      case Waits::kDelays:
        Add(queue, message, Arrival::kDelayed, message.stored_at + part.delay);
        break;
      case Waits::kTimers:
        return MeetTimer(queue, message);
      case Waits::kVerdicts:
        for (std::string_view list = message.body; !list.empty();) {
          verdicts_.insert(ParseNumber<QueueOffset>(TakeUntil(list, ",")).value_or(-1));
        }
        break;
      case Waits::kHalves:
      case Waits::kUndecided:
        MeetHalf(queue, message, part.kind == Waits::kHalves);
        break;
      case Waits::kLeases:
        return MeetLeaseEntry(message);
      case Waits::kRetries:
        AddRedelivery(queue, message.offset, {});
        break;
    }
    return {};
  }

  Status MeetTimer(const SourceQueue& queue, const wire::Message& message) {
    const WallTime slot = FromMillis(NumberProperty(message, kTimerSlot).value_or(0));
    if (slot < cut_.timers_due_before && message.offset < cut_.timers_set_before) return {};
    const auto property = [&](std::string_view name) {
      return wire::FindProperty(message.properties, name);
    };
    if (property(kRealTopic).starts_with(kLeaseTopicPrefix)) return MeetLeaseEntry(message);
    // A recall names its message by id, after the topic and '+' in some releases.
    if (const std::string_view key = property("TIMER_DEL_UNIQKEY"); !key.empty()) {
      called_off_.insert(TimerName(slot, key.substr(key.find('+') + 1)));
      return {};
    }
    // A far timer is written again every two days.
    const uint64_t identity = IdentityOf(message) + ToMillis(slot);
    if (!met_.insert(identity).second && !property("TIMER_ROLL_TIMES").empty()) return {};
    // A slot fires when it has passed.
    const Duration precision(ParseNumber<int32_t>(broker_.Setting("timerPrecisionMs")).value_or(0));
    const std::optional<int64_t> named = NumberProperty(message, wire::property::kDeliverAt);
    const WallTime due = std::clamp(named ? FromMillis(*named) : WallTime::max(), slot,
                                    slot + std::max(precision, 0ms));
    Add(queue, message, Arrival::kDelayed, due,
        TimerName(slot, property(wire::property::kClientId)));
    return {};
  }

  // Each check writes the half again, and a verdict may name any of the copies.
  void MeetHalf(const SourceQueue& queue, const wire::Message& message, bool open) {
    const uint64_t identity = IdentityOf(message);
    const auto original = NumberProperty(message, "TRAN_PREPARED_QUEUE_OFFSET");
    if (open &&
        (verdicts_.contains(message.offset) || (original && verdicts_.contains(*original)))) {
      called_off_.insert(identity);
    } else if (met_.insert(identity).second) {
      Add(queue, message, open ? Arrival::kTransaction : Arrival::kUndecided, message.stored_at,
          identity);
    }
  }

  Status MeetLeaseEntry(const wire::Message& message) {
    return ReadLeaseEntry(wire::FindProperty(message.properties, wire::property::kTag),
                          message.body, leases_);
  }

  // POP moves a group's offset as it delivers, so these are behind it.
  void AddUnacknowledged() {
    for (const auto& [delivery, until] : leases_.granted) {
      const auto topic = broker_.topics.find(delivery.reading.topic);
      if (leases_.acknowledged.contains(delivery) || topic == broker_.topics.end()) continue;
      AddRedelivery({&broker_, topic->first, delivery.queue}, delivery.offset,
                    std::pair(delivery.reading.group, until));
    }
  }

  // `lease` has its group and its end. Without one, the message is in that group's retries.
  void AddRedelivery(const SourceQueue& queue, QueueOffset offset,
                     const std::optional<std::pair<std::string, WallTime>>& lease) {
    const GroupOnTopic* retries = FindIn(broker_.lease_retries, queue.topic);
    const std::string group = lease ? lease->first : retries != nullptr ? retries->group : "";
    if (!broker_.groups.contains(group)) return;
    const Stream* to = target_.Find({&broker_, retries != nullptr ? retries->topic : queue.topic});
    if (to == nullptr) {
      ++into_.homeless;
      return;
    }
    WaitingLine& line = LineOf(queue, group, lease ? "leased" : "waiting");
    if (!line.waiters.empty() && line.waiters.back().offset == offset) line.waiters.pop_back();
    line.waiters.push_back({.offset = offset,
                            .arrival = Arrival::kRedelivery,
                            .to = to,
                            .due = lease ? lease->second : WallTime(),
                            .failed_again = lease.has_value()});
  }

  void Add(const SourceQueue& queue, const wire::Message& message, Arrival arrival, WallTime due,
           uint64_t name = 0) {
    const std::string_view topic = wire::FindProperty(message.properties, kRealTopic);
    const auto number = static_cast<int32_t>(NumberProperty(message, kRealQueue).value_or(0));
    const Stream* to = target_.Find({&broker_, topic, number});
    if (to == nullptr) to = target_.Find({&broker_, topic, 0});
    if (to == nullptr) {
      ++into_.homeless;
      return;
    }
    LineOf(queue, "", "waiting")
        .waiters.push_back({message.offset, arrival, to, due, IdentityOf(message), name});
  }

  WaitingLine& LineOf(const SourceQueue& queue, const std::string& group, std::string_view kind) {
    const std::string name = fmt::format("{} {} {}", kind, group, queue.Name());
    return into_.lines.try_emplace(name, WaitingLine{queue, group}).first->second;
  }

  const SourceBroker& broker_;
  const BrokerCut& cut_;
  Target& target_;
  Waiting& into_;
  std::set<QueueOffset> verdicts_;
  std::set<uint64_t> met_;
  std::set<uint64_t> called_off_;  // By Waiter::name.
  LeaseBook leases_;
};

}  // namespace

Result<Waiting> FindWaiting(Link& link, const Source& source, Target& target, const Cut& cut) {
  Waiting waiting;
  for (const SourceBroker& broker : source) {
    const auto own = std::ranges::find(cut, broker.name, &BrokerCut::broker);
    if (own != cut.end()) SETTLE_TRY(WaitingFinder(broker, *own, target, waiting).Read(link));
  }
  return waiting;
}

}  // namespace settle::migrate
