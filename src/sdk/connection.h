#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/hash_map.h"
#include "base/hmac_sha1.h"
#include "base/result.h"
#include "base/time.h"
#include "net/stream_pool.h"
#include "sdk/frame_stream.h"
#include "wire/codes.h"
#include "wire/frame.h"

namespace settle::sdk {

// A pipelined connection to one server. Replies may come in any order; late ones are dropped.
// Not thread-safe: its loop owns it.
class Connection final : public FrameStream {
 public:
  // Gets the reply, whatever its result code, which is valid only during the call. Or it gets kIo:
  // the time ran out or the connection was lost, and the server may or may not have acted.
  using Done = std::function<void(const Result<wire::Frame>&)>;

  using Listener = std::function<void(Connection&, const wire::Frame&)>;

  // `loop` and `clock` must outlive the connection.
  Connection(net::StreamPool& pool, std::unique_ptr<net::Socket> socket, Loop& loop,
             const Clock& clock, Duration timeout);

  // Copies the request, which goes out with all others made in this turn of the loop. Calls `done`
  // once, and never before returning. A request too large for a frame fails with kBadMessage.
  // `held_for` is how long the server may keep it waiting on purpose, beyond the timeout.
  void Request(wire::RequestCode code, std::span<const wire::Field> fields, std::string_view body,
               Done done, Duration held_for = {});

  // Makes a one-way request with no body. If the connection is lost, so is the request.
  void Tell(wire::RequestCode code, std::span<const wire::Field> fields);

  // Fails the requests whose time is up.
  void ExpireRequests();

  // Binary headers cost both ends less than JSON, which is what stock clients send by default.
  // They have no room for the codes of POP.
  void UseBinaryHeaders() { encoding_ = wire::Encoding::kBinary; }

  // Signs every request from now on.
  void SignAs(std::string user, std::string secret);

  // Gives `listener` the server's one-way requests. Any other kind is refused as unsupported.
  void Listen(Listener listener) { listener_ = std::move(listener); }

  // Whether any request has run out of time.
  [[nodiscard]] bool has_timed_out() const { return has_timed_out_; }

 private:
  struct Pending {
    MonoTime deadline;
    Done done;
  };

  void OnFrame(const wire::Frame& frame) override;
  void OnClosed(const Error& why) override;

  void AppendHead(wire::Header header, std::string_view body);
  void Finish(int32_t opaque, const Result<wire::Frame>& outcome);
  void FailDueBy(MonoTime time, const Error& why);
  void FailSoon(Done done, Error why);

  Loop& loop_;
  const Clock& clock_;
  Duration timeout_;
  wire::Encoding encoding_ = wire::Encoding::kJson;
  Listener listener_;
  std::string user_;
  std::optional<HmacSha1> key_;
  bool has_timed_out_ = false;
  uint32_t requests_made_ = 0;
  HashMap<int32_t, Pending> pending_;  // By opaque.
};

}  // namespace settle::sdk
