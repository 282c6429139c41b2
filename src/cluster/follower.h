#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/link.h"
#include "cluster/self.h"

namespace settle::cluster {

// Keeps a member's log a prefix of one leader's, in one epoch. It dials again for as long as it
// exists.
class Follower final : public std::enable_shared_from_this<Follower>, private Link::Listener {
 public:
  struct Hooks {
    Task on_lost;                                  // A link to the leader has closed.
    std::function<void(const Error&)> on_failure;  // The process must stop.
  };

  // Requires: the roster has a leader.
  Follower(Self& self, Network& network, Roster roster, Hooks hooks)
      : self_(self), network_(network), roster_(std::move(roster)), hooks_(std::move(hooks)) {}

  void Tick();
  // Call it when the disk or the keeper has done more.
  void Advance();

  [[nodiscard]] Epoch epoch() const { return roster_.epoch; }
  [[nodiscard]] bool hears_leader() const { return link_ != nullptr && answered_; }
  [[nodiscard]] bool caught_up() const {
    return stage_ == Stage::kStreaming && self_.log().synced() >= caught_up_;
  }
  // As of the last that it heard.
  [[nodiscard]] Position committed() const { return committed_; }
  [[nodiscard]] std::optional<WallTime> heard_at() const { return heard_at_; }

 private:
  enum class Stage : uint8_t { kSilent, kGreeted, kCopying, kStreaming };

  void OnMessage(const Message& message, std::string_view payload) override;
  void OnClosed(const Error& why) override;

  [[nodiscard]] bool HasLineage() const;
  void Greet();
  void OnWelcome(const Welcome& welcome);
  void OnShipment(std::string_view batches);
  void OnPiece(std::string_view piece);
  // Gives what must wait for the disk, or nothing after a failure.
  std::optional<std::string_view> Append(std::string_view batches);
  void SendAck();
  void Drop(Duration pause);

  Self& self_;
  Network& network_;
  Roster roster_;
  Hooks hooks_;

  std::unique_ptr<Link> link_;
  Stage stage_ = Stage::kSilent;
  bool answered_ = false;
  bool told_of_damage_ = false;
  bool diverged_ = false;  // It has committed what the leader lacks.
  MonoTime dial_at_;
  MonoTime quiet_since_;
  MonoTime acked_at_;
  Ack ack_;
  std::deque<std::string> inbox_;  // The leader's window bounds it.
  Position caught_up_{};
  Position committed_{};
  std::optional<WallTime> heard_at_;
};

}  // namespace settle::cluster
