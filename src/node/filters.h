#pragma once

#include "base/hash_map.h"
#include "broker/filter.h"
#include "node/sessions.h"

namespace settle::node {

struct ReadersFilter {
  broker::Filter filter;
  bool exact = true;  // If not, it comes from an older heartbeat, or from another member's.
};

// Finds the filter that a reader means.
class Filters {
 public:
  explicit Filters(const Sessions& sessions) : sessions_(sessions) {}

  // For a reader that states its expression each time. Recent ones are compiled only once.
  Result<broker::Filter> Compile(std::string_view language, std::string_view expression);

  // For one that refers to its subscription, by language and version: what this connection last
  // said, or else what the group last logged.
  Result<ReadersFilter> Subscribed(const Peer& peer, const broker::Group& group,
                                   const broker::Topic& topic, std::string_view language,
                                   int64_t version);

 private:
  const Sessions& sessions_;
  NameMap<broker::Filter> compiled_;
  size_t compiled_bytes_ = 0;
};

}  // namespace settle::node
