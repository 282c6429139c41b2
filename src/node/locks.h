#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash_map.h"
#include "broker/locks.h"
#include "node/ledger.h"
#include "node/peer.h"

namespace settle::node {

struct Grant {
  broker::FencingToken token{};
  std::string secret;
  size_t entries = 0;

  // It is the caller's for at least `waited` + `term` from when the caller sent its request.
  Duration waited{};
  Duration term{};
};

struct HeldLock {
  std::string name;
  broker::FencingToken token{};
  std::string holder;
  WallTime granted_at;
  size_t entries = 0;
  Duration left{};
  size_t waiters = 0;
};

// Times the locks and keeps their lines. After a restart each has its full term again, but only
// what the calendar says is left of its minimum hold. Every `done`
// may be called at once, and must wait at the gate. broker/locks.h has the rules.
class Locks final : private Ledger::Observer {
 public:
  using Granted = std::function<void(const Result<Grant>&)>;

  static constexpr Duration kLongestWait = 1h;

  explicit Locks(Ledger& ledger);

  // A request with no secret gets a random one. Waiters are served in order, and fail with
  // kConflict after `wait`. One whose peer has closed is dropped, or its lock passed on, so the
  // peer must go on noticing a hang-up meanwhile. `done` must keep `peer` alive.
  void Acquire(const Peer& peer, broker::LockRequest request, Duration wait, Granted done);

  void Renew(std::string name, std::string secret, std::optional<Duration> term, Granted done);
  void Release(std::string name, std::string secret, std::optional<std::string> request_id,
               std::function<void(const Result<size_t>& entries_left)> done);
  void Free(std::string name, std::string actor, std::string note,
            std::function<void(const Status&)> done);

  // In order of name, from `first` on.
  [[nodiscard]] std::vector<HeldLock> List(std::string_view first, size_t limit) const;

  // Ends the lock if its time is up, and passes it on. This comes before any decision about it.
  void Refresh(const broker::Decision& decision, const std::string& name);

  void Tick();

 private:
  struct Timing {
    MonoTime granted_at;
    MonoTime min_hold_from;
    MonoTime renewed_at;
    Gate::Ticket ticket{};  // Of that renewal.
    int records = 0;
  };

  struct Waiter {
    const Peer* peer = nullptr;
    broker::LockRequest request;
    MonoTime since;
    MonoTime deadline;
    Granted done;
  };

  void OnChange(const broker::Change& change, Position position) override;

  // Runs decide(decision, name) between two calls of Refresh().
  template <typename Decider, typename Done>
  void DecideOn(std::string name, Decider decide, Done done);

  [[nodiscard]] MonoTime EndOf(const std::string& name) const;
  [[nodiscard]] Grant GrantOf(const std::string& name, std::string secret, MonoTime asked_at) const;
  void ServeLine(const broker::Decision& decision, const std::string& name);
  void PassOnIfGone(const Waiter& waiter, broker::FencingToken token);
  void ExpireDue();
  void DismissLate();

  Ledger& ledger_;
  NameMap<Timing> timings_;  // Of every lock in the state.
  std::map<std::string, std::list<Waiter>> lines_;
  MonoTime earliest_end_;
};

}  // namespace settle::node
