#include "cluster/fake_registry.h"

#include <algorithm>
#include <span>

#include "base/hash_map.h"
#include "cluster/timing.h"

namespace settle::cluster {

void FakeEtcd::Client::Run(Transaction transaction, std::function<void(Result<Outcome>)> done) {
  calls_.push_back({std::move(transaction), std::move(done), etcd_.clock_.Mono()});
}

bool FakeEtcd::Client::Step() {
  if (calls_.empty() || cut_off || etcd_.down) return false;
  Call& call = calls_.front();
  if (call.outcome) {
    Answer(std::move(*call.outcome));
  } else {
    call.outcome = etcd_.Apply(call.transaction, id_);
  }
  return true;
}

void FakeEtcd::Client::Tick() {
  if (calls_.empty() || etcd_.clock_.Mono() - calls_.front().asked_at < 1s) return;
  GiveUp();
  Answer(Fail(Code::kUnavailable, "etcd does not answer"));
}

void FakeEtcd::Client::GiveUp() {
  if (calls_.empty() || calls_.front().outcome) return;
  const Transaction& transaction = calls_.front().transaction;
  if (transaction.leased || !transaction.writes.empty()) etcd_.late_.emplace_back(transaction, id_);
}

void FakeEtcd::Client::Answer(Result<Outcome> outcome) {
  loop_.Post([done = std::move(calls_.front().done), outcome = std::move(outcome)]() mutable {
    done(std::move(outcome));
  });
  calls_.pop_front();
}

Outcome FakeEtcd::Apply(const Transaction& transaction, int client) {
  leases_[client] = clock_.Mono() + kLeaseTerm;
  Outcome outcome{std::ranges::all_of(transaction.expected, [this](const auto& entry) {
    const std::string* value = FindIn(values_, entry.key);
    return value != nullptr ? entry.value == *value : !entry.value;
  })};
  for (const auto& [key, value] :
       outcome.written ? std::span(transaction.writes) : std::span<const Transaction::Entry>()) {
    values_.erase(key);
    if (value) values_[key] = *value;
  }
  if (transaction.leased) {
    values_[transaction.leased->key] = transaction.leased->value.value();
    leased_[transaction.leased->key] = client;
  }
  for (const auto& entry : values_) {
    if (transaction.prefix && entry.first.starts_with(*transaction.prefix))
      outcome.values.insert(entry);
  }
  return outcome;
}

// When etcd comes back, it gives every lease its whole term again.
void FakeEtcd::Tick() {
  std::erase_if(leased_, [this](const auto& entry) {
    MonoTime& end = leases_.at(entry.second);
    if (down) end = clock_.Mono() + kLeaseTerm;
    return end < clock_.Mono() && values_.erase(entry.first) > 0;
  });
}

void FakeEtcd::DeliverLate() {
  if (late_.empty() || down) return;
  Apply(late_.front().first, late_.front().second);
  late_.pop_front();
}

}  // namespace settle::cluster
