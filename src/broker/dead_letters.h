#pragma once

#include "broker/decision.h"
#include "wire/message.h"

namespace settle::broker {

struct WhyDead {
  ParkedEntry::Reason reason{};
  bool by_lease = false;
  std::string last_failure;  // If the broker knows it.
};

// Records `message` in the group's dead-letter topic, as Enqueue() does, and parks that copy.
Status ParkDeadLetter(const Decision& decision, const Group& group, wire::Message& message,
                      const WhyDead& why);

}  // namespace settle::broker
