#include "migrate/reader.h"

#include <algorithm>
#include <numeric>
#include <queue>

#include "base/checksum.h"
#include "sdk/pull.h"
#include "wire/properties.h"

namespace settle::migrate {
namespace {

// Every broker has it, and no one reads under it for long.
constexpr std::string_view kToolGroup = "TOOLS_CONSUMER";

constexpr size_t kReadAheadBytes = 64 * kMiB;  // For all the queues together.
constexpr size_t kMostPullsAtOnce = 16;

}  // namespace

std::string SourceQueue::Name() const {
  return fmt::format("{}/{}/{}", broker->name, topic, number);
}

uint64_t IdentityOf(const wire::Message& message) {
  const uint64_t numbers =
      static_cast<uint64_t>(ToMillis(message.born_at)) << 16 ^ message.reconsume_count;
  return Hash64(message.body,
                Hash64(wire::FindProperty(message.properties, wire::property::kClientId), numbers));
}

void QueueReader::Ask(Link& link, size_t bytes) {
  const auto most = static_cast<int32_t>(std::clamp<size_t>(bytes / (2 * kKiB), 8, 256));
  const size_t count =
      stride_ == 0 ? 1 : std::clamp<size_t>(bytes / page_bytes_, 1, kMostPullsAtOnce);
  pulls_.clear();
  for (QueueOffset from = next_; from < end_ && pulls_.size() < count; from += stride_) {
    // The last finds out whether the broker would give more.
    const int32_t wanted = pulls_.size() + 1 == count ? most : stride_;
    pulls_.push_back({from, static_cast<int32_t>(std::min<QueueOffset>(wanted, end_ - from))});
  }
  for (Pull& pull : pulls_) {
    link.Ask(queue_.broker->address,
             sdk::Pull{kToolGroup, queue_.topic, queue_.number, pull.from, pull.wanted},
             [&pull](const sdk::Pulled& pulled) {
               pull.result = pulled.result;
               pull.next = pulled.next_offset;
               pull.bytes = pulled.messages;
               return Status();
             });
  }
}

Status QueueReader::Gather() {
  const QueueOffset before = next_;
  for (Pull& pull : pulls_) {
    const bool moves = pull.next > pull.from && pull.result != wire::ResultCode::kNoNewMessage;
    if (pull.from != next_ || !moves) break;
    const size_t bytes = pull.bytes.size();
    SETTLE_ASSIGN(stride_, Keep(pull));
    page_bytes_ = std::max<size_t>(bytes, 1);
    next_ = pull.next;
  }
  pulls_.clear();
  low_mark_ = messages_.size() / 2;
  if (next_ > before) return {};
  return Fail(Code::kUnavailable, "RocketMQ gave nothing for offset {} of {}", next_,
              queue_.Name());
}

Result<int32_t> QueueReader::Keep(Pull& pull) {
  if (pull.bytes.empty()) return 0;
  Page& page = pages_.emplace_back(Page{std::move(pull.bytes)});
  QueueOffset least = pull.from;
  for (ByteReader in(page.bytes); !in.rest().empty();) {
    const wire::Message message = wire::ReadMessage(in);
    if (!in.ok() || message.offset < least || message.offset >= pull.next) {
      return Fail(Code::kCorrupt, "RocketMQ's message at offset {} of {} cannot be read", least,
                  queue_.Name());
    }
    if (message.offset >= end_) break;
    least = message.offset + 1;
    messages_.push_back(message);
    ++page.unread;
  }
  const auto count = static_cast<int32_t>(page.unread);
  if (count == 0) pages_.pop_back();
  return count;
}

void QueueReader::Pop() {
  messages_.pop_front();
  if (--pages_.front().unread == 0) pages_.pop_front();
}

Status ForEachMessage(Link& link, SourceQueue queue, Extent part, const VisitMessage& visit) {
  std::deque<QueueReader> one;
  one.emplace_back(queue, part);
  return MergeByTime(link, one, [&visit](size_t, const auto& message) { return visit(message); });
}

Status MergeByTime(Link& link, std::deque<QueueReader>& readers,
                   const std::function<Status(size_t reader, const wire::Message&)>& visit) {
  using Head = std::pair<WallTime, size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  // Nothing can be visited while any is empty. All that are low are then filled together.
  std::vector<size_t> empty(readers.size());
  std::iota(empty.begin(), empty.end(), 0);
  std::set<size_t> low(empty.begin(), empty.end());
  const size_t share = kReadAheadBytes / std::max<size_t>(readers.size(), 1);

  while (!empty.empty() || !heads.empty()) {
    if (!empty.empty()) {
      std::erase_if(low, [&](size_t index) { return !readers[index].is_low(); });
      for (const size_t index : low) readers[index].Ask(link, share);
      SETTLE_TRY(link.Await());
      for (const size_t index : low) SETTLE_TRY(readers[index].Gather());
      std::erase_if(empty, [&](size_t index) {
        const wire::Message* front = readers[index].front();
        if (front != nullptr) heads.emplace(front->stored_at, index);
        return front != nullptr || !readers[index].has_unasked();
      });
      continue;
    }
    const size_t index = heads.top().second;
    heads.pop();
    QueueReader& reader = readers[index];
    SETTLE_TRY(visit(index, *reader.front()));
    reader.Pop();
    if (reader.is_low()) low.insert(index);
    if (reader.front() != nullptr) {
      heads.emplace(reader.front()->stored_at, index);
    } else if (reader.has_unasked()) {
      empty.push_back(index);
    }
  }
  return {};
}

}  // namespace settle::migrate
