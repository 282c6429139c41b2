#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "cluster/shipper.h"

namespace settle::cluster {

// One member's term of office: ships the log, says what has committed, and asks for the changes to
// the roster that it needs. Close the replica along with destroying it.
class Leader {
 public:
  // Begins the roster's epoch. `on_change` is told when there is a proposal(), or it has
  // finished().
  Leader(Self& self, const Roster& roster, Task on_change);
  Leader(const Leader&) = delete;
  Leader& operator=(const Leader&) = delete;

  void Accept(std::unique_ptr<Link> link);

  // `registry_silence` is the time since etcd last answered.
  void Tick(Duration registry_silence);
  // Call it when the disk has done more.
  void Review();
  // Requires: it is of this epoch.
  void OnRoster(const Roster& roster);

  // Answers what it has begun, and hands over if it can.
  void Resign(std::string_view why);

  // It stands until OnRoster() shows whether it was made. Until then it may have been.
  [[nodiscard]] const std::optional<Roster>& proposal() const { return proposal_; }
  // It should step down, without waiting to be replaced.
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] const std::optional<Error>& refusal() const { return tenure_.refusal; }
  [[nodiscard]] bool serving() const { return serving_; }

  // How much of the log a follower has yet to sync, if it is connected.
  [[nodiscard]] std::optional<uint64_t> LagOf(MemberId id) const;

 private:
  [[nodiscard]] Shipper* Find(MemberId id) const;
  [[nodiscard]] bool IsHealthy(MemberId id) const;
  [[nodiscard]] bool Stays(MemberId id) const;
  [[nodiscard]] const Shipper* FindSuccessor() const;
  [[nodiscard]] std::optional<std::string_view> WhyResign() const;

  void Commit();
  void ChooseJoiners();
  void ProposeSet();
  void UpdateRefusal();
  void HandOver();
  void Propose(Roster next);

  Tenure tenure_;
  Self& self_ = tenure_.self;
  const Roster& roster_ = tenure_.roster;
  std::optional<Error>& refusal_ = tenure_.refusal;
  Task on_change_;
  MonoTime began_at_ = self_.clock.Mono();
  Pace own_pace_{began_at_};
  Duration registry_silence_{};

  std::vector<std::shared_ptr<Shipper>> shippers_;  // Oldest first.
  std::set<MemberId> gone_;     // They have hung up in this epoch, so are not waited for to come.
  std::set<MemberId> joiners_;  // Commits wait for these, so that they can be proposed.
  std::optional<Roster> proposal_;
  bool serving_ = false;

  std::optional<MonoTime> resigned_at_;
  bool drained_ = false;
  bool finished_ = false;
};

}  // namespace settle::cluster
