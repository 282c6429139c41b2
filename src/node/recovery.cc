#include "node/recovery.h"

#include "node/table_writer.h"

namespace settle::node {
namespace {

// The bytes have passed their checksum, so what cannot be decoded comes from a later release.
constexpr std::string_view kTooNew = "was written by a newer release of Settle: run that one";

class Replayer final : public store::Store::Replay {
 public:
  Replayer(broker::State& state, store::Tables& tables) : state_(state), rows_(tables) {}

  Status OnCheckpoint(std::string_view bytes) override {
    std::optional<broker::State> state = broker::State::Restore(bytes);
    if (!state) return Fail(Code::kUnsupported, "the checkpoint {}", kTooNew);
    state_ = std::move(*state);
    return {};
  }

  void OnMessage(const wire::StoredMessage& stored) override { state_.Apply(stored); }

  Status OnChange(std::string_view bytes, Position position) override {
    const std::optional<broker::Change> change = broker::DecodeChange(bytes);
    if (!change) {
      return Fail(Code::kUnsupported, "the record at position {} {}", Raw(position), kTooNew);
    }
    state_.Apply(*change, position, rows_);
    return {};
  }

 private:
  broker::State& state_;
  TableWriter rows_;
};

}  // namespace

Result<broker::State> Recover(store::Store& store) {
  broker::State state;
  Replayer replayer(state, store.tables());
  SETTLE_TRY(store.Recover(replayer));
  return state;
}

}  // namespace settle::node
