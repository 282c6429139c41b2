#pragma once

#include <string_view>

#include "base/result.h"
#include "migrate/source.h"

// Each reads the body of a broker's reply into its part of `into`, or fails with kCorrupt.
namespace settle::migrate {

Status ReadSettings(std::string_view body, SourceBroker& into);
Status ReadTopics(std::string_view body, SourceBroker& into);
Status ReadGroups(std::string_view body, SourceBroker& into);
Status ReadOffsets(std::string_view body, SourceBroker& into);
Status ReadDelayOffsets(std::string_view body, SourceBroker& into);

// 4.9 has neither, and gives no body.
Status ReadConsumeModes(std::string_view body, SourceBroker& into);
Status ReadTimerCheckpoint(std::string_view body, SourceBroker& into);

// The client ids of a consumer group's members, and the producer groups that have any.
Result<Names> ReadMembers(std::string_view body);
Result<Names> ReadProducerGroups(std::string_view body);

// One message of a POP group, as delivered at one time.
struct Delivery {
  GroupOnTopic reading;
  int32_t queue = 0;
  QueueOffset offset = 0;
  WallTime at;

  friend auto operator<=>(const Delivery&, const Delivery&) = default;
};

// What a broker has written down of POP's leases.
struct LeaseBook {
  std::map<Delivery, WallTime> granted;  // With when each runs out.
  std::set<Delivery> acknowledged;
};

// Reads one entry, which is the body of a message with this tag.
Status ReadLeaseEntry(std::string_view tag, std::string_view body, LeaseBook& into);

}  // namespace settle::migrate
