#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "base/time.h"
#include "http_client/request.h"

namespace settle::callback {

// No more of a reply is read.
constexpr size_t kMaxReplyBytes = 16 * kKiB;

// What one attempt came to.
struct Verdict {
  enum class Kind : uint8_t {
    kDelivered,
    kFailed,
    kOverloaded,  // Failed, and the endpoint wants less.
    kGone,        // Failed, and the endpoint wants nothing more.
    kUnsendable,  // No request could be made of the message.
  };

  Kind kind = Kind::kFailed;
  int status = 0;       // 0 if no reply came.
  std::string excerpt;  // The start of the reply, or why there was none.
  Duration retry_after{};
  Duration took{};
};

Verdict Judge(const Result<http_client::Reply>& reply,
              const std::optional<std::string>& expected_body, WallTime now);

}  // namespace settle::callback
