#include "migrate/cut.h"

#include <algorithm>
#include <ranges>

#include "base/archive.h"
#include "base/checksum.h"
#include "base/durations.h"
#include "base/hash_map.h"
#include "base/text.h"
#include "wire/properties.h"

namespace settle::migrate {
namespace {

constexpr std::string_view kTransactionGroup = "CID_RMQ_SYS_TRANS";
constexpr std::string_view kLeaseGroup = "CID_RMQ_SYS_REVIVE_GROUP";

Result<Duration> DelayOfQueue(const SourceBroker& broker, int32_t queue) {
  std::string_view levels = broker.Setting("messageDelayLevel");
  for (int32_t passed = 0; passed < queue; ++passed) TakeUntil(levels, " ");
  if (const std::optional<Duration> delay = ParseDuration(TakeUntil(levels, " "))) return *delay;
  return Fail(Code::kConflict, "broker {} has delayed messages of level {}, but no such level",
              Quoted(broker.name), queue + 1);
}

struct Unfinished {
  Waits kind{};
  QueueOffset from = 0;
};

// Nothing if no message waits in that topic.
std::optional<Unfinished> UnfinishedIn(const SourceBroker& broker, const Progress& progress,
                                       const std::string& topic, int32_t queue) {
  const auto offset_of = [&](std::string_view group) -> std::optional<QueueOffset> {
    const Offsets* offsets = FindIn(progress.offsets, GroupOnTopic{std::string(group), topic});
    if (offsets == nullptr || !offsets->contains(queue)) return std::nullopt;
    return offsets->at(queue);
  };
  if (topic == kDelayTopic) {
    const QueueOffset* next = FindIn(progress.delay_offsets, queue + 1);
    return Unfinished{Waits::kDelays, next != nullptr ? *next : 0};
  }
  if (topic == kTimerTopic) return Unfinished{Waits::kTimers};
  if (topic == kUndecidedTopic) return Unfinished{Waits::kUndecided};
  if (topic == kHalfTopic || topic == kVerdictTopic) {
    return Unfinished{topic == kHalfTopic ? Waits::kHalves : Waits::kVerdicts,
                      offset_of(kTransactionGroup).value_or(0)};
  }
  // That group stores the last offset that it has done, not the next.
  if (topic.starts_with(kLeaseTopicPrefix)) {
    return Unfinished{Waits::kLeases, offset_of(kLeaseGroup).value_or(-1) + 1};
  }
  if (const GroupOnTopic* reading = FindIn(broker.lease_retries, topic)) {
    return Unfinished{Waits::kRetries, offset_of(reading->group).value_or(0)};
  }
  return std::nullopt;
}

std::string DescribeUnreadable(const WaitingPart& part) {
  if (part.kind == Waits::kVerdicts || part.kind == Waits::kHalves) {
    return "transactions that it has yet to check off, which it does every "
           "transactionCheckInterval";
  }
  if (part.kind == Waits::kTimers) {
    return fmt::format(
        "timers or POP leases that cannot be read, as in any release before 5.3.1: upgrade it, or "
        "wait until they have all fired and add --skip {}",
        kTimerTopic);
  }
  return fmt::format("messages waiting in {}, which cannot be read", Quoted(part.topic));
}

}  // namespace

bool HasWaited(const wire::Message& message) {
  const auto has = [&](std::string_view name) {
    return !wire::FindProperty(message.properties, name).empty();
  };
  return has(kTimerSlot) ||
         (has(kRealTopic) && (message.system_flags & wire::kTransactionBits) == 0);
}

Result<BrokerCut> MakeCut(const SourceBroker& broker, const Progress& earlier, Names& holds) {
  BrokerCut cut{broker.name, {}, earlier.timers_due_before, earlier.timers_set_before};
  std::vector<WaitingPart> unreadable;
  for (const auto& [name, topic] : broker.topics) {
    for (int32_t number = 0; number < std::ssize(topic.queues); ++number) {
      const std::optional<Unfinished> unfinished = UnfinishedIn(broker, earlier, name, number);
      if (!unfinished) break;
      const Extent& whole = topic.queues[number];
      WaitingPart part{
          unfinished->kind, name, number, {std::max(unfinished->from, whole.first), whole.end}};
      if (part.extent.first >= part.extent.end) continue;
      if (part.kind == Waits::kDelays) {
        SETTLE_ASSIGN(part.delay, DelayOfQueue(broker, number));
      }
      (topic.MayRead(number) ? cut.parts : unreadable).push_back(std::move(part));
    }
  }
  const bool has_halves = std::ranges::count(cut.parts, Waits::kHalves, &WaitingPart::kind) > 0;
  for (const WaitingPart& part : unreadable) {
    if (part.kind == Waits::kVerdicts && !has_halves) continue;
    holds.insert(fmt::format("broker {} has {}", Quoted(broker.name), DescribeUnreadable(part)));
  }
  return cut;
}

Names FindHidingSettings(const Source& source) {
  Names found;
  for (const SourceBroker& broker : source) {
    for (const char* key :
         {"timerRocksDBEnable", "transRocksDBEnable", "popConsumerKVServiceEnable"}) {
      if (broker.Setting(key) != "true") continue;
      found.insert(fmt::format(
          "broker {} has {}, which hides what waits: turn that off once it has all drained",
          Quoted(broker.name), key));
    }
  }
  return found;
}

Duration QuietTimeOf(const Source& source) {
  Duration quiet = 3s;
  for (const SourceBroker& broker : source) {
    const auto number = [&](std::string_view key) {
      return ParseNumber<int32_t>(broker.Setting(key)).value_or(0);
    };
    // Any verdict overfills so small a batch, and is written at once.
    if (number("transactionOpMsgMaxSize") <= 1) continue;
    quiet = std::max<Duration>(quiet, Duration(number("transactionOpBatchInterval")) + 2s);
  }
  return quiet;
}

uint64_t ActivityOf(const Source& source) {
  uint64_t hash = 0;
  for (const SourceBroker& broker : source) {
    for (const auto& [reading, offsets] : broker.progress.offsets) {
      if (broker.groups.contains(reading.group)) hash = Hash64(Encode(offsets), hash);
    }
    // The halves grow with each check, too.
    for (const std::string_view name : {kDelayTopic, kTimerTopic}) {
      const SourceTopic* topic = FindIn(broker.topics, name);
      if (topic != nullptr) hash = Hash64(Encode(topic->queues), hash);
    }
  }
  return hash;
}

}  // namespace settle::migrate
