#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "base/units.h"

namespace settle::http_client {

constexpr size_t kMaxReplyHeaderBytes = 64 * kKiB;

struct Header {
  std::string name;
  std::string value;
};

// Redirects are never followed, and no proxy is taken from the environment.
struct Request {
  std::string method = "GET";
  std::string url;              // http or https. Certificates are checked against the system's.
  std::vector<Header> headers;  // One with a control character is refused.
  std::string body;
  Duration timeout = 30s;              // For the whole exchange, connecting included.
  size_t max_reply_bytes = 64 * kMiB;  // Of the body.
  // Whether it may go again, on a new connection, if a kept one closes without an answer.
  bool harmless_to_repeat = false;
};

struct Reply {
  int status = 0;
  std::vector<Header> headers;
  std::string body;
  bool cut_short = false;  // The body passed max_reply_bytes, and this is its start.

  // Whatever the case of `name`. Empty if there is none.
  [[nodiscard]] std::string_view FindHeader(std::string_view name) const;
};

// With every byte but letters, digits, "-._~" and those in `also_plain` written as %XX. For one
// segment of a path, or a name or value in a query or form.
std::string PercentEncoded(std::string_view text, std::string_view also_plain = {});

}  // namespace settle::http_client
