#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <random>

#include "callback/allowance.h"
#include "callback/delivery.h"
#include "callback/pace.h"
#include "node/leases.h"

namespace settle::callback {

// One callback at work: leases its messages a little ahead, lets them go to the courier as its
// pace allows, and records what came of each.
class Feed : public std::enable_shared_from_this<Feed> {
 public:
  static constexpr MonoTime kNever = MonoTime::max();

  // What all feeds have in common.
  struct Shared {
    node::Ledger& ledger;
    node::Leases& leases;
    std::array<Allowance, 3> allowances;
    std::function<void(GroupId)> wake;  // Has that feed's Advance() called on a later turn.
    std::minstd_rand random;

    Allowance& Of(Standing standing) { return allowances[Raw(standing)]; }
  };

  Feed(Shared& shared, GroupId group) : shared_(shared), group_(group) {}

  // The settings are to be read again.
  void Refresh() { target_.reset(); }

  // Adds to `starting` the attempts that may start now, and receives more if there is room.
  // If it waits for time or for other feeds, it gives when to call again; `others_waiting` is how
  // many others do. Otherwise it gives kNever.
  MonoTime Advance(Deliveries& starting, size_t others_waiting);

  void Finish(const broker::Decision& decision, const Delivery& delivery);

  // Whether the callback has been removed, and this has nothing left to finish.
  [[nodiscard]] bool ended() const { return FindGroup() == nullptr && in_hand_ == 0; }

 private:
  [[nodiscard]] const broker::Group* FindGroup() const;
  [[nodiscard]] Standing standing() const;
  [[nodiscard]] int in_flight() const { return static_cast<int>(in_flight_[0] + in_flight_[1]); }

  MonoTime StartReady(const broker::Group& group, Deliveries& starting, size_t others_waiting);
  MonoTime ReceiveMore(const broker::Callback& settings);
  void OnReceived(Standing held_as, const Result<node::Received>& received);
  void Record(const broker::Decision& decision, const broker::Group& group,
              const Delivery& delivery);
  void GiveBack(Deliveries deliveries);
  void Release(const Delivery& delivery);

  Shared& shared_;
  GroupId group_;
  std::shared_ptr<const Target> target_;
  broker::Filter filter_;
  Pace pace_;
  std::deque<std::shared_ptr<Delivery>> ready_;  // Their leases have committed.
  std::array<size_t, 2> in_flight_{};            // By standing.
  int in_hand_ = 0;                              // Leased, whether ready, in flight or neither.
  size_t bytes_in_hand_ = 0;
  std::array<bool, 3> receiving_{};  // By standing, since one may have to wait long for room.
  MonoTime next_receive_;            // After a read has failed.
};

}  // namespace settle::callback
