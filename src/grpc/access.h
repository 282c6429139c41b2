#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "grpc/call.h"

namespace settle::grpc {

// Who may make a call, once the server has users. Each needs a user's signature.
enum class Permission : uint8_t {
  kUser,       // Its handler checks whatever it names.
  kTopicUser,  // May send to the topic, read it, or monitor.
  kSender,     // To the topic.
  kConsumer,   // Of the topic, as the group.
};

// What a call's header `authorization` says.
struct Signed {
  std::string_view user;
  std::string_view signature;  // Of the date, in hex.

  static std::optional<Signed> Read(std::string_view authorization);
};

// Sets the call's `caller`.
Outcome<> Authenticate(Call& call);

// Also checks that the names are well formed.
Outcome<> CheckPermission(const broker::Caller& caller, Permission permission,
                          std::string_view topic, std::string_view group);

}  // namespace settle::grpc
