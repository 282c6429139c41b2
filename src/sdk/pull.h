#pragma once

#include <cstdint>
#include <string_view>

#include "base/ids.h"
#include "base/time.h"
#include "sdk/call.h"

namespace settle::sdk {

struct Pulled {
  // 0 if there are messages; otherwise kNoNewMessage, kPullAgain or kOffsetMoved.
  wire::ResultCode result = wire::ResultCode::kSuccess;
  QueueOffset next_offset = 0;
  std::string_view messages;  // For wire::ReadMessage().
};

struct Filter {
  std::string_view language = "TAG";  // Or "SQL92".
  std::string_view expression = "*";
};

// Reads messages from a queue, without storing the group's offset.
struct Pull {
  using Reply = Pulled;

  std::string_view group;
  std::string_view topic;
  int32_t queue = 0;
  QueueOffset offset = 0;
  int32_t max_messages = 0;
  Filter filter;
  Duration wait{};  // How long the server may hold it, if there is no message yet.

  void Write(Connection& connection, Connection::Done done) const;
  static Result<Reply> Read(const wire::Frame& reply);
};

}  // namespace settle::sdk
