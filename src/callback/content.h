#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "wire/message.h"

namespace settle::callback {

struct Content {
  std::string_view type;  // May point into the message.
  std::string body;
};

// What to post for a message. If it states no type, as an outbox row does not, its body decides.
// Fails with kBadMessage.
Result<Content> ContentOf(const wire::Message& message, bool as_form);

}  // namespace settle::callback
