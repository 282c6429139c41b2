#pragma once

#include <memory>
#include <string>
#include <vector>

#include "broker/leases.h"
#include "callback/allowance.h"
#include "callback/target.h"
#include "callback/verdict.h"

namespace settle::callback {

// One leased message, from its receipt to the end of its attempt. One thread has it at a time.
struct Delivery {
  GroupId group{};
  broker::Receipt receipt;
  std::string bytes;
  wire::Message message;  // Points into those.
  Standing held_as{};     // Whose memory it counts against.

  // Set as the attempt starts.
  std::shared_ptr<const Target> target;
  Standing posted_as{};

  // Set by the courier.
  WallTime started_at;
  Verdict verdict;

  // Copies it, so that one attempt that hangs does not keep all that was received with it.
  void Keep(const wire::Message& received) {
    wire::AppendMessage(bytes, received);
    ByteReader in(bytes);
    message = wire::ReadMessage(in);
  }

  [[nodiscard]] size_t footprint() const { return sizeof(Delivery) + bytes.size(); }
};

using Deliveries = std::vector<std::shared_ptr<Delivery>>;

}  // namespace settle::callback
