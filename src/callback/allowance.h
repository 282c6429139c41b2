#pragma once

#include <algorithm>
#include <cstddef>

#include "base/units.h"
#include "node/peer.h"

namespace settle::callback {

// Healthy endpoints are kept apart from the rest, which are new or failing, so that those can use
// up nothing that these need. A new endpoint's first message is kept apart too, so that it need not
// wait to show that it is healthy.
enum class Standing : uint8_t { kDoubtful, kHealthy, kUntried };

// The connections and memory that the endpoints of one standing share. Each may have more only
// while it holds less than is left, so a few that hang cannot take it all.
//
// To the node it is the peer that receives their messages.
class Allowance final : public node::Peer {
 public:
  static constexpr size_t kMostBytes = 64 * kMiB;

  Allowance(size_t connections, size_t bytes) : connections_(connections), most_bytes_(bytes) {}

  // `own` is how many attempts the endpoint has in flight under this allowance.
  [[nodiscard]] bool MayStart(size_t own) const {
    if (attempts_ >= connections_) return false;
    return own == 0 || further_attempts_ + own < std::min(kMostFurtherAttempts, connections_ / 2);
  }
  void OnStart(size_t& own) {
    ++attempts_;
    if (own++ > 0) ++further_attempts_;
  }
  void OnFinish(size_t& own) {
    --attempts_;
    if (--own > 0) --further_attempts_;
  }

  // `own_bytes` are of the messages that the endpoint has in hand.
  [[nodiscard]] bool MayReceive(size_t own_bytes) const {
    return own_bytes == 0 || bytes_ + (2 * own_bytes) < most_bytes_;
  }
  [[nodiscard]] bool MayReceiveAhead() const { return bytes_ < most_bytes_ / 2; }
  void Hold(size_t bytes) { bytes_ += bytes; }
  void Release(size_t bytes) { bytes_ -= bytes; }

  // Call it after Release(), outside any decision.
  void ResumeReceiving() { GiveTurns(); }

  void NotifyMembersChanged(std::string_view /*group*/) override {}
  bool CheckTransaction(const wire::Message& /*half*/, int32_t /*check_number*/) override {
    return false;
  }

 private:
  static constexpr size_t kMostFurtherAttempts = 512;

  [[nodiscard]] bool HasRoomForReply() const override { return bytes_ < most_bytes_; }

  size_t connections_;
  size_t most_bytes_;
  size_t attempts_ = 0;
  size_t further_attempts_ = 0;  // Those beyond each endpoint's first.
  size_t bytes_ = 0;
};

}  // namespace settle::callback
