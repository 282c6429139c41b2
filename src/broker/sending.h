#pragma once

#include <boost/container/small_vector.hpp>

#include <optional>
#include <span>
#include <string_view>

#include "base/result.h"
#include "broker/decision.h"

namespace settle::broker {

struct SendRequest {
  std::string_view topic;
  int32_t queue = -1;         // Negative leaves the choice to the broker.
  int32_t queues_if_new = 0;  // How many the producer would like a topic made for it to have.
  int32_t system_flags = 0;
  WallTime born_at;
  Address born_host;
  int32_t reconsume_count = 0;
  std::optional<int32_t> max_retries;

  std::span<const wire::BatchEntry> messages;  // Not empty.
  bool batch = false;
  std::string_view batch_properties;
};

struct Sent {
  int32_t queue = 0;
  QueueOffset offset = 0;  // Of the first message. 0 if it is delayed; a half has its StampOf().
  boost::container::small_vector<Position, 1> positions;

  bool wants_reply = false;

  // Of a message that waits.
  bool transactional = false;
  std::optional<TimerId> timer;
  std::string client_id;
};

// Stores all of the messages, at consecutive offsets of one queue, or none.
Result<Sent> Send(const Decision& decision, const SendRequest& request);

}  // namespace settle::broker
