#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "base/hash_map.h"
#include "base/result.h"
#include "base/time.h"
#include "net/stream_pool.h"
#include "sdk/frame_stream.h"
#include "wire/codes.h"
#include "wire/frame.h"

namespace settle::sdk {

// A pipelined connection to one server. Replies may come in any order; late ones, and the server's
// own requests, are dropped. Not thread-safe: its loop owns it.
class Connection final : public FrameStream {
 public:
  // Gets the reply, whatever its result code, which is valid only during the call. Or it gets kIo:
  // the time ran out or the connection was lost, and the server may or may not have acted.
  using Done = std::function<void(const Result<wire::Frame>&)>;

  // `loop` and `clock` must outlive the connection.
  Connection(net::StreamPool& pool, std::unique_ptr<net::Socket> socket, Loop& loop,
             const Clock& clock, Duration timeout);

  // Copies the request, which goes out with all others made in this turn of the loop. Calls `done`
  // once, and never before returning. A request too large for a frame fails with kBadMessage.
  void Request(wire::RequestCode code, std::span<const wire::Field> fields, std::string_view body,
               Done done);

  // Makes a one-way request with no body. If the connection is lost, so is the request.
  void Tell(wire::RequestCode code, std::span<const wire::Field> fields);

  // Fails the requests whose time is up.
  void ExpireRequests();

 private:
  struct Pending {
    MonoTime deadline;
    Done done;
  };

  void OnFrame(const wire::Frame& frame) override;
  void OnClosed(const Error& why) override;

  void Finish(int32_t opaque, const Result<wire::Frame>& outcome);
  void FailDueBy(MonoTime time, const Error& why);
  void FailSoon(Done done, Error why);

  Loop& loop_;
  const Clock& clock_;
  Duration timeout_;
  uint32_t requests_made_ = 0;
  HashMap<int32_t, Pending> pending_;  // By opaque.
};

}  // namespace settle::sdk
