#include "node/recovery.h"

namespace settle::node {
namespace {

// The bytes have passed their checksum, so what cannot be decoded comes from a later release.
constexpr std::string_view kTooNew = "was written by a newer release of Settle: run that one";

}  // namespace

Status Replayer::OnCheckpoint(std::string_view bytes) {
  std::optional<broker::State> state = broker::State::Restore(bytes);
  if (!state) return Fail(Code::kUnsupported, "the checkpoint {}", kTooNew);
  state_ = std::move(*state);
  return {};
}

Status Replayer::OnChange(std::string_view bytes, Position position) {
  const std::optional<broker::Change> change = broker::DecodeChange(bytes);
  if (!change) {
    return Fail(Code::kUnsupported, "the record at position {} {}", Raw(position), kTooNew);
  }
  state_.Apply(*change, position, rows_);
  return {};
}

Result<broker::State> Recover(store::Store& store) {
  broker::State state;
  Replayer replayer(state, store.tables());
  SETTLE_TRY(store.Recover(replayer));
  return state;
}

}  // namespace settle::node
