#include "sdk/connection.h"

#include <boost/container/small_vector.hpp>

#include <utility>
#include <vector>

#include "base/ids.h"
#include "wire/signature.h"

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
  AppendHead({.code = Raw(code), .opaque = opaque, .fields = fields}, body);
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
  const auto opaque = static_cast<int32_t>(++requests_made_);
  AppendHead({.code = Raw(code), .opaque = opaque, .flags = wire::kOneWayFlag, .fields = fields},
             {});
}

void Connection::SignAs(std::string user, std::string secret) {
  user_ = std::move(user);
  key_.emplace(std::move(secret));
}

void Connection::AppendHead(wire::Header header, std::string_view body) {
  header.encoding = encoding_;
  header.version = wire::kVersion;
  if (!key_) return wire::AppendFrameHead(Output(), header, body.size());
  boost::container::small_vector<wire::Field, 24> fields = {{wire::kAccessKeyField, user_}};
  fields.insert(fields.end(), header.fields.begin(), header.fields.end());
  const std::string signature = wire::SignatureOf(*key_, {fields.data(), fields.size()}, body);
  fields.push_back({wire::kSignatureField, signature});
  header.fields = {fields.data(), fields.size()};
  wire::AppendFrameHead(Output(), header, body.size());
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
