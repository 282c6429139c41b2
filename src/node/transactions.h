#pragma once

#include "broker/transactions.h"
#include "node/conflicts.h"
#include "node/fetching.h"

namespace settle::node {

// Takes producers' verdicts. The first to arrive stands.
class Transactions {
 public:
  using Done = std::function<void(const Status&)>;

  Transactions(Ledger& ledger, Fetcher& fetcher, Conflicts& conflicts)
      : ledger_(ledger), fetcher_(fetcher), conflicts_(conflicts) {}

  // A repeat succeeds. A contradiction fails with kConflict, and is reported. `done` must wait at
  // the gate.
  void End(broker::Verdict verdict, Done done);

 private:
  struct Ending;
  using EndingPtr = std::shared_ptr<Ending>;

  void Attempt(const EndingPtr& ending);
  static Status Decide(const broker::Decision& decision, Ending& ending, const store::Rows& rows,
                       const Loaded& half);
  void CompareWithOutcome(const EndingPtr& ending);

  Ledger& ledger_;
  Fetcher& fetcher_;
  Conflicts& conflicts_;
};

}  // namespace settle::node
