#pragma once

#include <map>
#include <string>
#include <vector>

#include "migrate/cut.h"
#include "migrate/link.h"
#include "migrate/target.h"

namespace settle::migrate {

// A message that waited in RocketMQ at the cut. It stays there until it is carried.
struct Waiter {
  QueueOffset offset = 0;
  wire::Arrival arrival{};
  const Stream* to = nullptr;
  WallTime due;  // For a transaction, when it was opened.
  uint64_t identity = 0;
  uint64_t name = 0;          // By which a recall or a verdict knows it.
  bool failed_again = false;  // It was out on lease.
};

// Those of one queue that one stream carries, in order of offset.
struct WaitingLine {
  SourceQueue queue;
  std::string group;  // If they are POP's.
  std::vector<Waiter> waiters;
};

struct Waiting {
  std::map<std::string, WaitingLine> lines;  // By the name of the stream.
  int64_t homeless = 0;                      // Their topics are skipped or deleted.
  bool partly_expired = false;               // RocketMQ no longer has all that the cut names.
};

// Finds what waited at the cut, which may include some that had just reached their queues.
// The source and the target must outlive the result.
Result<Waiting> FindWaiting(Link& link, const Source& source, Target& target, const Cut& cut);

}  // namespace settle::migrate
