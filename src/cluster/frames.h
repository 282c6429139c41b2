#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cluster/link.h"

namespace settle::cluster {

// On the wire: the sizes of the encoded message and of the payload, 4 bytes each, and then both.
void AppendFrame(std::string& out, const Message& message,
                 std::span<const std::string_view> payload = {});

struct Frame {
  size_t size = 0;                 // If that is known yet.
  std::optional<Message> message;  // Once all of it has come.
  std::string_view payload;
};

// The one at the front of `input`.
Result<Frame> ReadFrame(std::string_view input);

}  // namespace settle::cluster
