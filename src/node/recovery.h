#pragma once

#include "base/result.h"
#include "broker/state.h"
#include "node/table_writer.h"
#include "store/store.h"

namespace settle::node {

// Applies records that were decided earlier, or elsewhere.
class Replayer final : public store::Store::Replay {
 public:
  Replayer(broker::State& state, store::Tables& tables) : state_(state), rows_(tables) {}

  Status OnCheckpoint(std::string_view bytes) override;
  void OnMessage(const wire::StoredMessage& stored) override { state_.Apply(stored); }
  Status OnChange(std::string_view bytes, Position position) override;

 private:
  broker::State& state_;
  TableWriter rows_;
};

// Rebuilds the state and the tables from the newest checkpoint and the log after it, and readies
// the store for appends. It blocks.
Result<broker::State> Recover(store::Store& store);

}  // namespace settle::node
