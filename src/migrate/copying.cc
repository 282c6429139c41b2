#include "migrate/copying.h"

#include "migrate/cut.h"
#include "wire/properties.h"

namespace settle::migrate {
namespace {

tl::unexpected<Error> NotTheSame(const Pairing& pairing) {
  return Fail(Code::kConflict,
              "{} is not the queue that was copied: it has been made again, or this is another "
              "RocketMQ. Delete topic '{}' in Settle, to have it copied afresh",
              pairing.queue.Name(), pairing.queue.topic);
}

}  // namespace

std::vector<Pairing> PairQueues(const Source& source, Target& target) {
  std::vector<Pairing> pairings;
  for (const SourceBroker& broker : source) {
    for (const auto& [name, topic] : broker.topics) {
      if (!topic.copied) continue;
      for (int32_t number = 0; const Extent& extent : topic.queues) {
        const SourceQueue queue{&broker, name, number++};
        pairings.push_back({queue, extent, target.Find(queue)});
      }
    }
  }
  return pairings;
}

Status CheckSameQueues(Link& link, const std::vector<Pairing>& pairings) {
  std::deque<QueueReader> readers;
  for (const Pairing& pairing : pairings) {
    const QueueOffset next = pairing.stream != nullptr ? pairing.stream->next : 0;
    if (next > pairing.extent.end) return NotTheSame(pairing);
    const bool comparable = next > pairing.extent.first && pairing.stream->last_hash != 0;
    readers.emplace_back(pairing.queue, comparable ? Extent{next - 1, next} : Extent{});
  }
  return MergeByTime(link, readers, [&](size_t index, const wire::Message& last) -> Status {
    if (IdentityOf(last) == pairings[index].stream->last_hash) return {};
    return NotTheSame(pairings[index]);
  });
}

Result<Copied> CopyQueues(Link& link, Shipper& shipper, const std::vector<Pairing>& pairings,
                          const ShowProgress& show) {
  std::deque<QueueReader> readers;
  int64_t done = 0;
  int64_t total = 0;
  for (const Pairing& pairing : pairings) {
    // Someone has deleted it in Settle since it was planned.
    if (pairing.stream == nullptr) {
      return Fail(Code::kUnavailable, "Settle has no topic '{}'", pairing.queue.topic);
    }
    if (pairing.stream->next > pairing.extent.end) return NotTheSame(pairing);
    const QueueOffset from = std::max(pairing.stream->next, pairing.extent.first);
    readers.emplace_back(pairing.queue, Extent{from, pairing.extent.end});
    done += static_cast<int64_t>(pairing.stream->messages);
    total += static_cast<int64_t>(pairing.stream->messages) + pairing.extent.end - from;
  }
  Copied copied;
  SETTLE_TRY(MergeByTime(link, readers, [&](size_t index, const wire::Message& message) {
    Stream& stream = *pairings[index].stream;
    copied.any_sent = copied.any_sent || !HasWaited(message);
    if (++done % 1024 == 0) show(done, total);
    const bool is_dead = stream.topic.starts_with(kDeadLetterPrefix);
    return shipper.Ship(stream, message, stream,
                        {is_dead ? wire::Arrival::kDeadLetter : wire::Arrival::kQueued});
  }));
  for (const Pairing& pairing : pairings) {
    SETTLE_TRY(shipper.PassOver(*pairing.stream, pairing.extent.end));
  }
  SETTLE_ASSIGN(copied.late, shipper.Finish());
  return copied;
}

}  // namespace settle::migrate
