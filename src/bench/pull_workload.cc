#include <algorithm>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "bench/queues.h"
#include "bench/workloads.h"
#include "sdk/pull.h"
#include "sdk/topic.h"
#include "wire/message.h"

namespace settle::bench {
namespace {

// What is left to read of one queue.
struct Backlog {
  Queue queue;
  QueueOffset next = 0;
  QueueOffset end = 0;
};

// With a count, each queue gives an equal share of it, as far as it can.
void LimitTo(uint64_t count, std::vector<Backlog>& backlogs) {
  const auto size = [](const Backlog& backlog) -> uint64_t { return backlog.end - backlog.next; };
  std::ranges::sort(backlogs, {}, size);
  size_t queues_left = backlogs.size();
  for (Backlog& backlog : backlogs) {
    const uint64_t share = std::min(size(backlog), count / queues_left--);
    backlog.end = backlog.next + static_cast<QueueOffset>(share);
    count -= share;
  }
}

Result<std::vector<Backlog>> FindBacklogs(Session& session, const Options& options) {
  SETTLE_ASSIGN(const auto queues, QueuesToRead(session, options));
  std::vector<Backlog> backlogs;
  for (const Queue& queue : queues) {
    const auto offset_of = [&](sdk::QueueEnd end) {
      return session.Ask(queue.leader, sdk::FindOffset{queue.topic, queue.number, end});
    };
    SETTLE_ASSIGN(const QueueOffset oldest, offset_of(sdk::QueueEnd::kOldest));
    SETTLE_ASSIGN(const QueueOffset end, offset_of(sdk::QueueEnd::kNext));
    if (oldest >= 0 && oldest < end) backlogs.push_back({queue, oldest, end});
  }
  if (options.count > 0) LimitTo(options.count, backlogs);
  return backlogs;
}

class Reader {
 public:
  Reader(Session& session, const Options& options, std::vector<Backlog> backlogs)
      : session_(session),
        batch_(options.batch),
        unread_(std::move(backlogs)),
        lanes_(std::min<size_t>(options.in_flight, unread_.size())),
        busy_lanes_(lanes_.size()) {}

  // Requires: there is a backlog.
  Result<Report> Run() {
    const Stopwatch::time_point start = Stopwatch::now();
    for (size_t lane = 0; lane < lanes_.size(); ++lane) PullNext(lane);
    SETTLE_TRY(session_.RunUntilFinished());
    report_.elapsed = Stopwatch::now() - start;
    return report_;
  }

 private:
  struct Lane {
    Backlog backlog;
    Stopwatch::time_point sent_at;
  };

  void PullNext(size_t lane) {
    Backlog& backlog = lanes_[lane].backlog;
    while (backlog.next >= backlog.end) {
      if (unread_.empty()) {
        if (--busy_lanes_ == 0) session_.Finish({});
        return;
      }
      backlog = std::move(unread_.back());
      unread_.pop_back();
    }
    lanes_[lane].sent_at = Stopwatch::now();
    const QueueOffset wanted = std::min(batch_, backlog.end - backlog.next);
    sdk::Call(backlog.queue.ConnectionFor(lane),
              sdk::Pull{.group = kGroup,
                        .topic = backlog.queue.topic,
                        .queue = backlog.queue.number,
                        .offset = backlog.next,
                        .max_messages = static_cast<int32_t>(wanted)},
              [this, lane](const Result<sdk::Pulled>& pulled) {
                if (Status counted = Count(lanes_[lane], pulled); counted) {
                  PullNext(lane);
                } else {
                  session_.Finish(std::move(counted));
                }
              });
  }

  Status Count(Lane& lane, const Result<sdk::Pulled>& pulled) {
    if (pulled && pulled->result == wire::ResultCode::kSuccess) {
      report_.latencies.Record(Stopwatch::now() - lane.sent_at);
      return CountMessages(lane.backlog, *pulled);
    }
    if (!pulled && pulled.error().code == Code::kIo) return Fail(pulled.error());
    report_.CountError(pulled ? fmt::format("result {}: no message at offset {}",
                                            Raw(pulled->result), lane.backlog.next)
                              : pulled.error().message);
    lane.backlog.next = lane.backlog.end;
    return {};
  }

  Status CountMessages(Backlog& backlog, const sdk::Pulled& pulled) {
    const Queue& queue = backlog.queue;
    const auto wrong = [&](std::string_view what) {
      return Fail(Code::kCorrupt, "at offset {} of queue {} of '{}', a pull returned {}",
                  backlog.next, queue.number, queue.topic, what);
    };
    ByteReader in(pulled.messages);
    do {
      const wire::Message message = wire::ReadMessage(in);
      if (!in.ok()) return wrong("a malformed message");
      if (message.topic != queue.topic || message.queue != queue.number) {
        return wrong("another queue's message");
      }
      if (message.offset != backlog.next) return wrong(fmt::format("offset {}", message.offset));
      ++backlog.next;
      ++report_.messages;
      report_.body_bytes += message.body.size();
    } while (!in.rest().empty());
    if (pulled.next_offset != backlog.next) {
      return wrong(fmt::format("{} as the next offset", pulled.next_offset));
    }
    return {};
  }

  Session& session_;
  QueueOffset batch_;
  std::vector<Backlog> unread_;
  std::vector<Lane> lanes_;
  size_t busy_lanes_;
  Report report_;
};

}  // namespace

Result<Report> MeasurePulls(Session& session, const Options& options) {
  SETTLE_ASSIGN(auto backlogs, FindBacklogs(session, options));
  if (backlogs.empty()) {
    return Fail(Code::kNotFound, "topic '{}' has no messages; send to it first", options.topic);
  }
  return Reader(session, options, std::move(backlogs)).Run();
}

}  // namespace settle::bench
