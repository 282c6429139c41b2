#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/hash_map.h"
#include "client/cluster.h"
#include "client/send_job.h"

namespace settle::client {

struct Destination {
  const Broker* broker = nullptr;  // Open; valid for this turn. Null if it is too soon to tell.
  int32_t queue = 0;
};

// Picks one of `brokers` for the job, and a queue there. `turn` spreads the jobs that may go
// anywhere. Fails if no broker that may have the job is up.
Result<Destination> ChooseDestination(const std::vector<Broker>& brokers, const SendJob& job,
                                      uint64_t turn);

// The routes of the topics that a producer has lately sent to.
class Destinations {
 public:
  // `on_news` is called when a look-up ends.
  Destinations(Cluster& cluster, Task on_news) : cluster_(cluster), on_news_(std::move(on_news)) {}

  Result<Destination> Choose(const SendJob& job);

  // Has the topic looked up again soon. Until that succeeds, the old route stands.
  void Doubt(std::string_view topic);

  void Advance();

 private:
  struct Topic {
    std::optional<Result<std::vector<Broker>>> brokers;  // Nothing until the first look-up ends.
    bool looking = false;
    bool doubted = false;
    MonoTime looked_at;
    uint64_t turn = 0;
    int idle_periods = 0;
  };

  void LookUpIfDue(const std::string& name, Topic& topic);
  void BorrowTemplate(const std::string& name);
  void ExplainAbsence(const std::string& name);
  void OnRoute(const std::string& name, const Result<sdk::Route>& route);

  Cluster& cluster_;
  Task on_news_;
  NameMap<Topic> topics_;
};

}  // namespace settle::client
