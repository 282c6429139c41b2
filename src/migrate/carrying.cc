#include "migrate/carrying.h"

#include <algorithm>
#include <ranges>

#include "base/hash_map.h"
#include "sdk/topic.h"

namespace settle::migrate {
namespace {

// How many there are of each message, by the queue that it goes to.
using Census = std::map<std::pair<const Stream*, uint64_t>, int>;

bool TakeOne(Census& census, const Stream* to, uint64_t identity) {
  int* left = FindIn(census, std::pair(to, identity));
  return left != nullptr && (*left)-- > 0;
}

// Whether RocketMQ itself puts it in its queue.
bool WillArrive(const Waiter& waiter) {
  return waiter.arrival == wire::Arrival::kDelayed || waiter.arrival == wire::Arrival::kTransaction;
}

Census CensusOf(const Waiting& waiting) {
  Census census;
  for (const WaitingLine& line : std::views::values(waiting.lines)) {
    for (const Waiter& waiter : line.waiters) {
      if (WillArrive(waiter)) ++census[{waiter.to, waiter.identity}];
    }
  }
  return census;
}

// For each queue, the part of its copy in which any of those can be.
Result<std::vector<Extent>> FindTails(Link& link, const std::vector<Pairing>& pairings,
                                      const Waiting& waiting) {
  constexpr Duration kLeeway = 10s;
  std::map<const Stream*, WallTime> earliest;
  for (const WaitingLine& line : std::views::values(waiting.lines)) {
    for (const Waiter& waiter : line.waiters | std::views::filter(WillArrive)) {
      WallTime& time = earliest.try_emplace(waiter.to, waiter.due).first->second;
      time = std::min(time, waiter.due);
    }
  }
  std::vector<Extent> tails(pairings.size());
  for (size_t index = 0; index < pairings.size(); ++index) {
    const auto& [queue, extent, stream] = pairings[index];
    const WallTime* time = FindIn(earliest, stream);
    if (time == nullptr || stream->next <= extent.first) continue;
    tails[index].end = stream->next;
    link.Ask(queue.broker->address, sdk::SearchOffset{queue.topic, queue.number, *time - kLeeway},
             StoreIn(tails[index].first));
  }
  SETTLE_TRY(link.Await());
  return tails;
}

// Reads those that are close together in one go.
Status CarryLine(Link& link, const WaitingLine& line, Stream& stream, Shipper& shipper) {
  constexpr QueueOffset kNear = 64;
  const auto is_far = [](const Waiter& one, const Waiter& next) {
    return next.offset - one.offset > kNear;
  };
  const auto end = line.waiters.end();
  for (auto next = std::ranges::lower_bound(line.waiters, stream.next, {}, &Waiter::offset);
       next != end;) {
    const std::span run(next, std::next(std::min(std::adjacent_find(next, end, is_far), end - 1)));
    next += std::ssize(run);
    const auto ship = [&](wire::Message message) -> Status {
      const Waiter& waiter = *std::ranges::lower_bound(run, message.offset, {}, &Waiter::offset);
      if (waiter.offset != message.offset) return {};
      if (waiter.failed_again && message.reconsume_count < INT32_MAX) ++message.reconsume_count;
      return shipper.Ship(stream, message, *waiter.to,
                          {waiter.arrival, {}, waiter.due, line.group});
    };
    SETTLE_TRY(ForEachMessage(link, line.queue, {run.front().offset, run.back().offset + 1}, ship));
  }
  return {};
}

}  // namespace

Status DropArrived(Link& link, const std::vector<Pairing>& pairings, Waiting& waiting) {
  SETTLE_ASSIGN(const std::vector<Extent> tails, FindTails(link, pairings, waiting));
  std::deque<QueueReader> readers;
  for (size_t index = 0; index < pairings.size(); ++index) {
    readers.emplace_back(pairings[index].queue,
                         Extent{std::max<QueueOffset>(tails[index].first, 0), tails[index].end});
  }
  Census expected = CensusOf(waiting);
  Census arrived;
  SETTLE_TRY(MergeByTime(link, readers, [&](size_t index, const wire::Message& message) {
    const std::pair key(pairings[index].stream, IdentityOf(message));
    // A producer can send one Message object both with a delay and without.
    const bool waited = HasWaited(message) || (message.system_flags & wire::kTransactionBits) != 0;
    if (waited && TakeOne(expected, key.first, key.second)) ++arrived[key];
    return Status();
  }));
  for (WaitingLine& line : std::views::values(waiting.lines)) {
    std::erase_if(line.waiters, [&arrived](const Waiter& waiter) {
      return WillArrive(waiter) && TakeOne(arrived, waiter.to, waiter.identity);
    });
  }
  return {};
}

Status Carry(Link& link, Target& target, const Waiting& waiting, Shipper& shipper) {
  for (const auto& [name, line] : waiting.lines) {
    SETTLE_TRY(CarryLine(link, line, target.Use(name), shipper));
  }
  SETTLE_TRY(shipper.Finish());
  return {};
}

Result<Waiting> FindLate(Link& link, const std::vector<Pairing>& pairings, Target& target,
                         const Waiting& waiting) {
  Waiting late;
  std::deque<QueueReader> readers;
  for (const auto& [queue, extent, stream] : pairings) {
    readers.emplace_back(queue, stream != nullptr ? Extent{stream->next, extent.end} : Extent{});
    if (!target.streams.contains(queue.Name())) late.homeless += extent.end - extent.first;
  }
  Census carried = CensusOf(waiting);
  SETTLE_TRY(MergeByTime(link, readers, [&](size_t index, const wire::Message& message) {
    const Pairing& pairing = pairings[index];
    if (TakeOne(carried, pairing.stream, IdentityOf(message))) return Status();
    const std::string name = "late " + pairing.queue.Name();
    if (message.offset < target.Use(name).next) return Status();
    late.lines.try_emplace(name, WaitingLine{pairing.queue})
        .first->second.waiters.push_back({message.offset, wire::Arrival::kDelayed, pairing.stream});
    return Status();
  }));
  return late;
}

}  // namespace settle::migrate
