#pragma once

#include <string_view>

#include "sdk/call.h"

namespace settle::sdk {

// Finds a topic's messages by one of their keys, whenever they were stored.
struct FindByKey {
  // For wire::ReadMessage(); empty if there are none. RocketMQ adds messages whose keys only hash
  // alike.
  using Reply = std::string_view;

  std::string_view topic;
  std::string_view key;

  void Write(Connection& connection, Connection::Done done) const;
  static Result<Reply> Read(const wire::Frame& reply);
};

}  // namespace settle::sdk
