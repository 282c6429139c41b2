#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <string>

#include "cluster/atlas.h"
#include "cluster/follower.h"
#include "cluster/leader.h"

namespace settle::cluster {

// One process's part in a replica group. It reads the roster from etcd over and over, and leads,
// follows or stands for election as that says. Only the loop's thread may use it.
class Member {
 public:
  // All must outlive the member, and run nothing once that is gone.
  struct Surroundings {
    Replica& replica;
    Registry& registry;
    Registry& atlas_registry;  // So that long lists do not hold up the lease.
    Network& network;
    Disk& disk;
    Worker& chores;  // One thread.
    const Clock& clock;
  };

  struct Options {
    std::string group;
    Addresses addresses;
    bool standby = false;  // It is never waited for, and leads only if a person promotes it.
    uint64_t seed = 0;
  };

  // The process must stop.
  using OnFailure = std::function<void(const Error&)>;

  Member(const Surroundings& around, const Options& options, OnFailure on_failure);
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;

  Status Start();
  // Call it every few milliseconds.
  void Tick();
  // A link that another member has dialled.
  void Accept(std::unique_ptr<Link> link);

  // Hands over if it leads, and never leads again.
  void Leave();

  [[nodiscard]] MemberId id() const { return self_.id(); }
  // After Leave(), or once it has been removed. The process may stop as soon as it does not lead.
  [[nodiscard]] bool leaving() const { return self_.leaving; }
  [[nodiscard]] const std::string& group() const { return group_; }
  [[nodiscard]] const Addresses& addresses() const { return self_.addresses; }
  // The latest that had this group in it, or else empty.
  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] const GroupView* own() const { return FindIn(view_.groups, group_); }
  [[nodiscard]] bool damaged() const { return keeper_.damaged(); }
  // Whether it has told etcd that it is there, or failed to.
  [[nodiscard]] bool introduced() const { return own() != nullptr || registry_error_; }
  [[nodiscard]] const Atlas& atlas() const { return atlas_; }
  // Null unless it leads.
  [[nodiscard]] const Leader* leader() const { return leader_ ? &*leader_ : nullptr; }

  // Whether another member leads, and is likely to be there.
  [[nodiscard]] bool KnowsLeader() const;
  // Fails while etcd is lost.
  [[nodiscard]] Status CheckRegistry() const;
  // Fails, with the reason, unless it has a leader and lacks nothing.
  [[nodiscard]] Status CheckReady() const;

 private:
  void Poll();
  void OnPolled(Result<Outcome> outcome);
  Status TakeView(const Values& values);
  [[nodiscard]] Presence Describe() const;

  void Act();
  Status CheckBelongs(const Roster& roster);
  void StepDown();
  void Follow(const Roster& roster);
  void StopFollowing();
  [[nodiscard]] bool IsStranded() const;
  Status Stand(const GroupView& group);
  void End(const Error& error);

  Surroundings around_;
  std::string group_;
  OnFailure on_failure_;
  bool ended_ = false;
  std::mt19937_64 random_;
  Keeper keeper_;
  Self self_;
  Atlas atlas_;

  View view_;
  std::optional<Error> registry_error_;
  MonoTime heard_at_;
  MonoTime poll_at_;
  bool polling_ = false;
  std::optional<std::string> shown_;  // Its presence, as etcd last showed it.
  std::optional<Transaction> bid_;    // To try at the next poll.
  MonoTime had_leader_at_;            // Itself, or another that it could see in etcd.
  MonoTime stand_after_;
  MonoTime unstranded_at_;

  std::optional<Leader> leader_;
  std::shared_ptr<Follower> follower_;
  std::optional<WallTime> leader_heard_at_;
  Position leader_committed_{};
};

}  // namespace settle::cluster
