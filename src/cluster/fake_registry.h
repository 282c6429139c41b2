#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "base/tasks.h"
#include "base/time.h"
#include "cluster/registry.h"

namespace settle::cluster {

// What etcd promises, in memory. Nothing happens until it is told to run.
class FakeEtcd {
 public:
  // One process's calls. They go one at a time, and each way is a step of its own.
  class Client final : public Registry {
   public:
    Client(FakeEtcd& etcd, Loop& loop) : etcd_(etcd), loop_(loop), id_(++etcd.last_client_) {}
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client() override { GiveUp(); }

    void Run(Transaction transaction, std::function<void(Result<Outcome>)> done) override;

    // Returns whether there was anything to do.
    bool Step();
    // Fails a call that has waited too long.
    void Tick();

    bool cut_off = false;

   private:
    struct Call {
      Transaction transaction;
      std::function<void(Result<Outcome>)> done;
      MonoTime asked_at;
      std::optional<Outcome> outcome;
    };

    void GiveUp();
    void Answer(Result<Outcome> outcome);

    FakeEtcd& etcd_;
    Loop& loop_;
    int id_;
    std::deque<Call> calls_;
  };

  explicit FakeEtcd(const Clock& clock) : clock_(clock) {}

  Outcome Apply(const Transaction& transaction, int client = 0);
  // Ends the leases that have run out.
  void Tick();
  // Applies the oldest call that failed before it arrived, if there is one.
  void DeliverLate();

  bool down = false;

 private:
  const Clock& clock_;
  Values values_;
  std::map<int, MonoTime> leases_;  // When each client's ends.
  std::map<std::string, int> leased_;
  std::deque<std::pair<Transaction, int>> late_;
  int last_client_ = 0;
};

}  // namespace settle::cluster
