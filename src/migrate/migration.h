#pragma once

#include <boost/json/object.hpp>

#include <functional>
#include <vector>

#include "api_client/client.h"
#include "migrate/source.h"
#include "settle/credentials.h"

namespace settle::migrate {

enum class Goal : uint8_t {
  kFollow,   // Copy for ever.
  kCatchUp,  // Copy what is there now.
  kFinish,   // Copy until RocketMQ is quiet, carry what waits, and open the topics.
};

struct Request {
  std::vector<HostPort> name_servers;
  Credentials credentials;  // For RocketMQ.
  Names skipped;            // Brokers, topics, groups and messages' ids.
  Names ignored_producers;  // Groups that may stay connected through the cut.
  Goal goal{};
  Duration patience = 2min;  // With whatever keeps it from its goal, unless that is to follow.
  bool carry_late = false;   // Once it has finished.

  // Each gets a sentence, with names as RocketMQ gave them. The next replaces a status.
  std::function<void(std::string_view)> show_status;
  std::function<void(std::string_view)> show_note;
};

// Copies RocketMQ into Settle, from wherever an earlier call got to, and gives a tally. It changes
// nothing in RocketMQ. Once finished, it only looks for messages that came late, and fails if any
// are not in Settle.
Result<boost::json::object> Migrate(const Request& request, api_client::Client& settle);

// Lets another migration begin. Fails while a topic is still closed.
Status Forget(api_client::Client& settle);

}  // namespace settle::migrate
