#include "bench/backlog.h"

#include <algorithm>

namespace settle::bench {
namespace {

void LimitTo(uint64_t count, std::vector<Backlog>& backlogs) {
  std::ranges::sort(backlogs, {}, &Backlog::size);
  size_t queues_left = backlogs.size();
  for (Backlog& backlog : backlogs) {
    const uint64_t share = std::min(backlog.size(), count / queues_left--);
    backlog.end = backlog.next + static_cast<QueueOffset>(share);
    count -= share;
  }
}

}  // namespace

Result<wire::Message> Backlog::Take(ByteReader& in, bool may_skip) {
  const wire::Message message = wire::ReadMessage(in);
  if (!in.ok()) return Wrong("a malformed message");
  if (message.topic != queue.topic || message.queue != queue.number) {
    return Wrong("another queue's message");
  }
  const bool skipped_ahead = may_skip && message.offset > next && message.offset < end;
  if (message.offset != next && !skipped_ahead) {
    return Wrong(fmt::format("offset {}", message.offset));
  }
  next = message.offset + 1;
  return message;
}

tl::unexpected<Error> Backlog::Wrong(std::string_view what) const {
  return Fail(Code::kCorrupt, "at offset {} of queue {} of '{}', the server returned {}", next,
              queue.number, queue.topic, what);
}

Result<std::vector<Backlog>> FindBacklogs(Session& session, const Options& options) {
  SETTLE_ASSIGN(const auto queues, QueuesToRead(session, options));
  SETTLE_ASSIGN(const auto oldest, FindOffsets(session, queues, sdk::QueueEnd::kOldest));
  SETTLE_ASSIGN(const auto ends, FindOffsets(session, queues, sdk::QueueEnd::kNext));
  std::vector<Backlog> backlogs;
  for (size_t i = 0; i < queues.size(); ++i) {
    if (oldest[i] >= 0 && oldest[i] < ends[i]) backlogs.push_back({queues[i], oldest[i], ends[i]});
  }
  if (backlogs.empty()) {
    return Fail(Code::kNotFound, "topic '{}' has no messages; send to it first", options.topic);
  }
  if (options.count > 0) LimitTo(options.count, backlogs);
  return backlogs;
}

}  // namespace settle::bench
