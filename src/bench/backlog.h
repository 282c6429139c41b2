#pragma once

#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/ids.h"
#include "base/result.h"
#include "bench/bench.h"
#include "bench/queues.h"
#include "bench/session.h"
#include "wire/message.h"

namespace settle::bench {

// What is left to read of one queue.
struct Backlog {
  Queue queue;
  QueueOffset next = 0;
  QueueOffset end = 0;

  [[nodiscard]] uint64_t size() const { return next < end ? end - next : 0; }

  // Reads a message from a reply and moves past it. Fails unless it is the next in this queue, or
  // with `may_skip` a later one.
  Result<wire::Message> Take(ByteReader& in, bool may_skip = false);

  // The failure for a reply that held `what`.
  [[nodiscard]] tl::unexpected<Error> Wrong(std::string_view what) const;
};

// Each queue of the topics that has messages, from its oldest to where it ends now. With a count,
// each gives an equal share of that, as far as it can. Fails if there are no messages.
Result<std::vector<Backlog>> FindBacklogs(Session& session, const Options& options);

}  // namespace settle::bench
