#pragma once

#include <vector>

#include "base/thread_pool.h"
#include "client/cluster.h"
#include "settle/producer.h"

namespace settle::client {

// Answers brokers' questions about transactions. It keeps connected to every broker, because any of
// them may hold a message of an earlier run.
class Checks {
 public:
  // Both must outlive it.
  Checks(const ProducerOptions& options, Cluster& cluster)
      : options_(options),
        cluster_(cluster),
        thread_(cluster.network().loop(), "settle-checks", 1) {}

  void Advance();
  void OnRequest(sdk::Connection& broker, const wire::Frame& request);

 private:
  Status Check(sdk::Connection& broker, const wire::Frame& request);

  const ProducerOptions& options_;
  Cluster& cluster_;
  std::vector<Broker> brokers_;
  MonoTime look_at_;
  size_t waiting_bytes_ = 0;
  ThreadPool thread_;
};

}  // namespace settle::client
