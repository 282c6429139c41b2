#include "sdk/connection.h"

#include <utility>
#include <vector>

#include "base/ids.h"

namespace settle::sdk {

Connection::Connection(net::StreamPool& pool, std::unique_ptr<net::Socket> socket, Loop& loop,
                       const Clock& clock, Duration timeout)
    : FrameStream(pool, std::move(socket)), loop_(loop), clock_(clock), timeout_(timeout) {}

void Connection::Request(wire::RequestCode code, std::span<const wire::Field> fields,
                         std::string_view body, Done done, Duration held_for) {
  if (!open()) {
    FailSoon(std::move(done),
             {Code::kIo, fmt::format("the connection to {} is closed", peer().ToString())});
    return;
  }
  const auto opaque = static_cast<int32_t>(++requests_made_);
  std::string& out = Output();
  const size_t start = out.size();
  wire::AppendFrameHead(out,
                        {.encoding = encoding_,
                         .code = Raw(code),
                         .opaque = opaque,
                         .version = wire::kVersion,
                         .fields = fields},
                        body.size());
  // Sending it would make the server hang up on every request in flight.
  if (out.size() - start + body.size() > wire::kMaxFrameBytes) {
    out.resize(start);
    FailSoon(std::move(done), {Code::kBadMessage, fmt::format("a request may be at most {} bytes",
                                                              wire::kMaxFrameBytes)});
    return;
  }
  out += body;
  pending_.emplace(opaque, Pending{clock_.Mono() + timeout_ + held_for, std::move(done)});
}

void Connection::Tell(wire::RequestCode code, std::span<const wire::Field> fields) {
  if (!open()) return;
  wire::AppendFrame(Output(), {.encoding = encoding_,
                               .code = Raw(code),
                               .opaque = static_cast<int32_t>(++requests_made_),
                               .flags = wire::kOneWayFlag,
                               .version = wire::kVersion,
                               .fields = fields});
}

void Connection::ExpireRequests() {
  FailDueBy(clock_.Mono(), {Code::kIo, fmt::format("{} did not reply within {} ms",
                                                   peer().ToString(), timeout_.count())});
}

void Connection::OnFrame(const wire::Frame& frame) {
  const wire::Header& header = frame.header;
  if (header.is_response()) {
    Finish(header.opaque, frame);
  } else if (header.is_one_way()) {
    if (listener_) listener_(*this, frame);
  } else if (!backed_up()) {
    wire::AppendFrame(Output(), {.code = Raw(wire::ResultCode::kUnsupported),
                                 .opaque = header.opaque,
                                 .flags = wire::kResponseFlag,
                                 .version = wire::kVersion,
                                 .remark = "Settle's C++ client does not serve this request"});
  }
}

void Connection::OnClosed(const Error& why) {
  FailDueBy(MonoTime::max(), {Code::kIo, fmt::format("lost the connection to {}: {}",
                                                     peer().ToString(), why.message)});
}

void Connection::Finish(int32_t opaque, const Result<wire::Frame>& outcome) {
  const auto found = pending_.find(opaque);
  if (found == pending_.end()) return;
  const Done done = std::move(found->second.done);
  pending_.erase(found);
  done(outcome);
}

void Connection::FailDueBy(MonoTime time, const Error& why) {
  std::vector<int32_t> due;  // Listed first, because a callback may make new requests.
  for (const auto& [opaque, pending] : pending_) {
    if (pending.deadline <= time) due.push_back(opaque);
  }
  if (open() && !due.empty()) has_timed_out_ = true;
  for (const int32_t opaque : due) Finish(opaque, Fail(why));
}

void Connection::FailSoon(Done done, Error why) {
  loop_.Post([done = std::move(done), why = std::move(why)] { done(Fail(why)); });
}

}  // namespace settle::sdk
