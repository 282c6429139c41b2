#pragma once

#include "http/call.h"

namespace settle::http {

// What a route asks of its caller, once there are users. An admin passes all of them.
enum class Permission : uint8_t {
  kAnyone,
  kSend,     // To {topic}.
  kConsume,  // From {topic}, as {group}.
  kTopic,    // To look at {topic}: a right to it, or a monitor's.
  kGroup,    // The same for {group}.
  kLock,     // To use the lock {name}. A monitor may GET it.
  kClaim,    // To use the field "scope".
  kMonitor,  // It changes nothing, and shows no message, URL or secret.
  kAdmin,
};

Status Authorise(Permission permission, Call& call);

// The field "scope" of a claim or a one-time token.
std::string_view ReadScope(Fields& fields);

}  // namespace settle::http
