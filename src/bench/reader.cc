#include "bench/reader.h"

#include <algorithm>
#include <utility>

#include "base/bytes.h"

namespace settle::bench {
namespace {

class Reader {
 public:
  Reader(Session& session, const Options& options, std::vector<Backlog> backlogs,
         const Reading& reading, Report& report)
      : session_(session),
        reading_(reading),
        batch_(options.batch),
        unread_(std::move(backlogs)),
        lanes_(std::min<size_t>(options.in_flight, unread_.size())),
        busy_lanes_(lanes_.size()),
        report_(report) {}

  Status Run() {
    const Stopwatch::time_point start = Stopwatch::now();
    for (size_t lane = 0; lane < lanes_.size(); ++lane) PullNext(lane);
    SETTLE_TRY(session_.RunUntilFinished());
    report_.elapsed += Stopwatch::now() - start;
    return {};
  }

 private:
  struct Lane {
    Backlog backlog;
    Stopwatch::time_point sent_at;
  };

  void PullNext(size_t lane) {
    Backlog& backlog = lanes_[lane].backlog;
    while (backlog.size() == 0 && !unread_.empty()) {
      backlog = std::move(unread_.back());
      unread_.pop_back();
    }
    lanes_[lane].sent_at = Stopwatch::now();
    if (backlog.size() == 0 || lanes_[lane].sent_at > reading_.stop_at) {
      if (--busy_lanes_ == 0) session_.Finish({});
      return;
    }
    sdk::Call(backlog.queue.ConnectionFor(lane),
              sdk::Pull{.group = kGroup,
                        .topic = backlog.queue.topic,
                        .queue = backlog.queue.number,
                        .offset = backlog.next,
                        .max_messages = static_cast<int32_t>(std::min(batch_, backlog.size())),
                        .filter = reading_.filter.value_or(sdk::Filter{}),
                        .wait = reading_.wait_until ? session_.timeout() / 2 : 0ms},
              [this, lane](const Result<sdk::Pulled>& pulled) {
                if (Status counted = Count(lanes_[lane], pulled); counted) {
                  PullNext(lane);
                } else {
                  session_.Finish(std::move(counted));
                }
              });
  }

  Status Count(Lane& lane, const Result<sdk::Pulled>& pulled) {
    Backlog& backlog = lane.backlog;
    if (!pulled) {
      if (EndsTheRun(pulled.error())) return Fail(pulled.error());
      GiveUp(backlog, pulled.error().message);
    } else if (pulled->result == wire::ResultCode::kSuccess) {
      report_.latencies.Record(Stopwatch::now() - lane.sent_at);
      return CountMessages(backlog, *pulled);
    } else if (reading_.filter && pulled->result != wire::ResultCode::kOffsetMoved &&
               pulled->next_offset > backlog.next) {
      backlog.next = pulled->next_offset;
    } else if (!reading_.wait_until || session_.clock().Wall() > *reading_.wait_until) {
      GiveUp(backlog,
             fmt::format("result {}: no message at offset {}", Raw(pulled->result), backlog.next));
    }
    return {};
  }

  void GiveUp(Backlog& backlog, std::string_view why) {
    report_.CountError(why);
    backlog.next = backlog.end;
  }

  Status CountMessages(Backlog& backlog, const sdk::Pulled& pulled) {
    const bool may_skip = reading_.filter.has_value();
    ByteReader in(pulled.messages);
    do {
      SETTLE_ASSIGN(const wire::Message message, backlog.Take(in, may_skip));
      if (reading_.visit) reading_.visit(message);
      ++report_.messages;
      report_.body_bytes += message.body.size();
    } while (!in.rest().empty());
    if (may_skip ? pulled.next_offset < backlog.next : pulled.next_offset != backlog.next) {
      return backlog.Wrong(fmt::format("{} as the next offset", pulled.next_offset));
    }
    backlog.next = pulled.next_offset;
    return {};
  }

  Session& session_;
  const Reading& reading_;
  uint64_t batch_;
  std::vector<Backlog> unread_;
  std::vector<Lane> lanes_;
  size_t busy_lanes_;
  Report& report_;
};

}  // namespace

Status Read(Session& session, const Options& options, std::vector<Backlog> backlogs,
            const Reading& reading, Report& report) {
  return Reader(session, options, std::move(backlogs), reading, report).Run();
}

Status ReadAll(Session& session, const Options& options, std::vector<Backlog> backlogs,
               const Reading& reading) {
  Report report;
  SETTLE_TRY(Read(session, options, std::move(backlogs), reading, report));
  if (report.errors == 0) return {};
  return Fail(Code::kUnavailable, "a pull failed with {}", report.first_error);
}

}  // namespace settle::bench
