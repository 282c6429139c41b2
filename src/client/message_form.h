#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "settle/message.h"
#include "wire/limits.h"
#include "wire/message.h"

// Between the library's messages and the protocol's.
namespace settle::client {

constexpr std::string_view kRetryTopicPrefix = "%RETRY%";

// All of the message but its topic and body. Fails, naming the member, unless the whole can be
// sent.
Result<std::string> EncodeProperties(const Message& message, std::string_view id);

// Fills all of `into` but the group and the broker, reusing its memory. Fails with kBadMessage if
// the body cannot be inflated; the other members are then still filled.
Status Decode(const wire::Message& stored, ReceivedMessage& into);

}  // namespace settle::client
