#pragma once

#include <string>
#include <vector>

#include "client/cluster.h"
#include "client/stock.h"
#include "settle/consumer.h"
#include "wire/heartbeat.h"

namespace settle::client {

// What all of one consumer's topics and queues have in common.
struct Member {
  const ConsumerOptions& options;
  Cluster& cluster;
  Stock& stock;
  Task on_progress;   // A queue has been joined or left, or a topic divided.
  size_t queues = 0;  // That it holds now.

  [[nodiscard]] MonoTime Now() const { return cluster.network().Now(); }
  [[nodiscard]] const std::string& id() const { return cluster.heartbeat().client_id; }
};

// What a member wants of one topic.
struct Interest {
  wire::Subscription subscription;
  std::vector<std::string> tags;
  StartAt start_at = StartAt::kOldest;
};

// One for each subscription; and for the group's retries, as stock members have.
std::vector<Interest> InterestsOf(const ConsumerOptions& options);

wire::Heartbeat HeartbeatOf(const ConsumerOptions& options);

}  // namespace settle::client
