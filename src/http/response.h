#pragma once

#include <string>
#include <string_view>

#include "base/time.h"

namespace settle::http {

struct Response {
  int status = 200;
  std::string_view content_type = "application/json";
  std::string headers;  // Any others, as whole lines. Never a client's text.
  std::string body;
};

// What a request says about the form of its response.
struct Framing {
  bool head_only = false;
  bool is_post = false;
  bool keep_alive = false;
  bool is_http_1_0 = false;
};

std::string_view TitleOf(int status);

// Encodes responses.
class ResponseWriter {
 public:
  std::string Encode(const Response& response, Framing framing, WallTime now);

 private:
  std::chrono::sys_seconds dated_at_;
  std::string date_;
};

}  // namespace settle::http
