#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "node/ledger.h"

// Decisions that need something from the disk. It is loaded off the thread, and then they are made.
namespace settle::node {

using Loaded = Result<store::LoadedMessage>;

// Calls decide(decision, index, message) for each position in order, and then `done`. It holds
// only a few messages at a time, so a slow disk cannot fill the memory. Where there is no position,
// the message is kNotFound. Any of this may happen at once.
void DecideOnEach(Ledger& ledger, std::vector<std::optional<Position>> positions,
                  std::function<void(const broker::Decision&, size_t, const Loaded&)> decide,
                  Task done);

// Makes such decisions in the order asked, fetching for many at a time.
class Fetcher {
 public:
  struct Job {
    std::vector<std::string> keys;
    std::optional<Position> message;
    std::function<Status(const broker::Decision&, const store::Rows&, const Loaded&)> decide;
    // Gets what `decide` gives, or the failure to fetch the rows. It must wait at the gate.
    std::function<void(const Status&)> done;
  };

  explicit Fetcher(Ledger& ledger) : ledger_(ledger) {}

  // The job may be done at once.
  void Add(Job job);

 private:
  void StartRound();
  void OnRows(size_t jobs, Result<store::Rows> rows);
  void EndRound();
  void FinishFirst(const Status& status);

  Ledger& ledger_;
  std::deque<Job> jobs_;
  bool in_round_ = false;
};

}  // namespace settle::node
