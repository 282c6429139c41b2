#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "base/hash_map.h"
#include "client/cluster.h"
#include "client/destinations.h"
#include "client/fallback.h"
#include "client/intake.h"
#include "client/send_job.h"
#include "sdk/send.h"

namespace settle::client {

// Takes each of a producer's jobs through its attempts to an outcome.
class Dispatcher {
 public:
  // All three must outlive it.
  Dispatcher(const ProducerOptions& options, Cluster& cluster, Intake& intake);

  void TakeNewJobs();
  void Advance();

 private:
  void Begin(const JobPtr& job, MonoTime now);
  void Attempt(const JobPtr& job);
  void AttemptWaiting();
  void WriteSend(const JobPtr& job, sdk::Connection& broker);
  void WriteVerdict(const JobPtr& job, sdk::Connection& broker);
  void OnReceipt(const JobPtr& job, const Result<sdk::Receipt>& receipt);
  void OnFailure(const JobPtr& job, Error error);
  void GiveUp(const JobPtr& job);
  void FallBack(const JobPtr& job);
  void Conclude(const JobPtr& job, const Status& outcome);
  void Answer(const JobPtr& job, const Status& outcome);

  const ProducerOptions& options_;
  Cluster& cluster_;
  Intake& intake_;
  Destinations destinations_;
  std::optional<Fallback> fallback_;
  std::vector<JobPtr> new_jobs_;  // Kept for its capacity.
  std::vector<JobPtr> waiting_;   // For a route, a link, or the end of a pause.
  // For each line that has a job under way, the jobs behind that one.
  NameMap<std::deque<JobPtr>> lines_;
};

}  // namespace settle::client
