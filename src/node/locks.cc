#include "node/locks.h"

#include <algorithm>
#include <ranges>
#include <variant>

#include "base/secrets.h"
#include "base/text.h"
#include "broker/claims.h"
#include "broker/names.h"

namespace settle::node {

Locks::Locks(Ledger& ledger) : ledger_(ledger) {
  const MonoTime now = ledger.clock().Mono();
  for (const auto& [name, lock] : ledger.state().locks) {
    const Duration held = std::max(ledger.clock().Wall() - lock.granted_at, 0ms);
    timings_[name] = {.granted_at = now, .min_hold_from = now - held, .renewed_at = now};
  }
  ledger.Watch(*this);
}

template <typename Decider, typename Done>
void Locks::DecideOn(std::string name, Decider decide, Done done) {
  if (const Status named = broker::CheckLockName(name); !named) return done(Fail(named.error()));
  if (const auto& refusal = ledger_.refusal()) return done(Fail(*refusal));
  ledger_.DecideWhenRoom([this, name = std::move(name), decide = std::move(decide),
                          done = std::move(done)](const broker::Decision& decision) {
    Refresh(decision, name);
    done(decide(decision, name));
    Refresh(decision, name);
  });
}

void Locks::Acquire(const Peer& peer, broker::LockRequest request, Duration wait, Granted done) {
  // An id alone could be guessed, or chosen by two callers, and both would hold the lock.
  if (request.secret.empty() && !request.request_id.empty()) {
    return done(Fail(Code::kInvalid, "field 'request_id' needs a 'secret' of the caller's own"));
  }
  if (request.secret.empty()) request.secret = RandomToken();
  for (const Status& check : {broker::CheckLockName(request.name), broker::CheckLockTerms(request),
                              broker::CheckTime("wait_ms", wait, 0ms, kLongestWait)}) {
    if (!check) return done(Fail(check.error()));
  }
  if (const auto& refusal = ledger_.refusal()) return done(Fail(*refusal));
  const MonoTime now = ledger_.clock().Mono();
  Waiter waiter{&peer, std::move(request), now, now + wait, std::move(done)};
  ledger_.DecideWhenRoom([this, waiter = std::move(waiter)](const auto& decision) mutable {
    if (waiter.peer->closed()) return;
    const std::string& name = waiter.request.name;
    Refresh(decision, name);
    const Result<const broker::Lock*> lock = broker::AcquireLock(decision, waiter.request);
    if (lock) return waiter.done(GrantOf(name, waiter.request.secret, waiter.since));
    if (lock.error().code != Code::kConflict || waiter.deadline == waiter.since) {
      return waiter.done(Fail(lock.error()));
    }
    lines_[name].push_back(std::move(waiter));
  });
}

void Locks::Renew(std::string name, std::string secret, std::optional<Duration> term,
                  Granted done) {
  auto renew = [this, secret = std::move(secret), term](auto& decision,
                                                        auto& lock) -> Result<Grant> {
    SETTLE_TRY(broker::RenewLock(decision, lock, secret, term));
    return GrantOf(lock, secret, MonoTime::max());
  };
  DecideOn(std::move(name), std::move(renew), std::move(done));
}

void Locks::Release(std::string name, std::string secret, std::optional<std::string> request_id,
                    std::function<void(const Result<size_t>&)> done) {
  auto release = [secret = std::move(secret), id = std::move(request_id)](auto& decision,
                                                                          auto& lock) {
    return broker::ReleaseLock(decision, lock, secret, id);
  };
  DecideOn(std::move(name), std::move(release), std::move(done));
}

void Locks::Free(std::string name, std::string actor, std::string note,
                 std::function<void(const Status&)> done) {
  auto free = [actor = std::move(actor), note = std::move(note)](auto& decision, auto& lock) {
    return broker::FreeLock(decision, lock, actor, note);
  };
  DecideOn(std::move(name), std::move(free), std::move(done));
}

std::vector<HeldLock> Locks::List(std::string_view first, size_t limit) const {
  const auto& locks = ledger_.state().locks;
  const MonoTime now = ledger_.clock().Mono();
  std::vector<HeldLock> held;
  for (auto next = locks.lower_bound(std::max(first, broker::kFirstLockName));
       next != locks.end() && held.size() < limit; ++next) {
    const auto& [name, lock] = *next;
    const std::list<Waiter>* line = FindIn(lines_, name);
    held.push_back({name, lock.token, lock.holder, lock.granted_at, lock.entries.size(),
                    std::max(EndOf(name) - now, 0ms), line != nullptr ? line->size() : 0});
  }
  return held;
}

void Locks::Refresh(const broker::Decision& decision, const std::string& name) {
  ledger_.Confirm();
  if (Timing* timing = FindIn(timings_, name)) {
    const MonoTime now = ledger_.clock().Mono();
    // The clock drops fractions of a millisecond, so only a later one proves the time is up.
    if (EndOf(name) >= now) return;
    // A slow disk must not use up a term before its holder has heard of it.
    if (!ledger_.gate().Admits(timing->ticket)) timing->renewed_at = now;
    if (EndOf(name) >= now) return;
    decision.journal.Record(broker::LockSet{name});
  }
  ServeLine(decision, name);
}

void Locks::Tick() {
  if (earliest_end_ < ledger_.clock().Mono()) ExpireDue();
  DismissLate();
}

void Locks::OnChange(const broker::Change& change, Position /*position*/) {
  const auto* set = std::get_if<broker::LockSet>(&change);
  if (set == nullptr) return;
  if (!set->lock) {
    timings_.erase(set->name);
    return;
  }
  const MonoTime now = ledger_.clock().Mono();
  Timing& timing = timings_.try_emplace(set->name, Timing{now, now}).first->second;
  timing.renewed_at = now;
  timing.ticket = ledger_.gate().Now();
  ++timing.records;
  earliest_end_ = std::min(earliest_end_, EndOf(set->name));
}

MonoTime Locks::EndOf(const std::string& name) const {
  const broker::Lock& lock = ledger_.state().locks.at(name);
  const Timing& timing = timings_.at(name);
  const MonoTime soonest = timing.min_hold_from + lock.min_hold;
  if (lock.entries.empty()) return soonest;
  const MonoTime end = std::max(soonest, timing.renewed_at + lock.term);
  return lock.max_hold ? std::min(end, timing.granted_at + *lock.max_hold) : end;
}

Grant Locks::GrantOf(const std::string& name, std::string secret, MonoTime asked_at) const {
  const broker::Lock& lock = ledger_.state().locks.at(name);
  const MonoTime now = timings_.at(name).renewed_at;
  const Duration waited = asked_at < now ? now - asked_at - 1ms : 0ms;
  return {lock.token, std::move(secret), lock.entries.size(), waited,
          std::max(EndOf(name) - now, 0ms)};
}

// Serves the first waiter, and any others with its secret: those are its retries and re-entries.
void Locks::ServeLine(const broker::Decision& decision, const std::string& name) {
  std::list<Waiter>* line = FindIn(lines_, name);
  if (line == nullptr) return;
  std::list<Waiter> served;
  for (auto next = line->begin(); next != line->end();) {
    const auto waiter = next++;
    if (!waiter->peer->closed() &&
        (served.empty() || waiter->request.secret == served.front().request.secret)) {
      served.splice(served.end(), *line, waiter);
    }
  }
  std::vector<Result<Grant>> grants;
  for (const Waiter& waiter : served) {
    grants.push_back(broker::AcquireLock(decision, waiter.request).map([&](const auto* lock) {
      PassOnIfGone(waiter, lock->token);
      return GrantOf(name, waiter.request.secret, waiter.since);
    }));
  }
  for (auto grant = grants.begin(); const Waiter& waiter : served) waiter.done(*grant++);
}

// A waiter can leave while its grant is on its way to the disk. If anyone has used the secret
// since, the grant has been heard of.
void Locks::PassOnIfGone(const Waiter& waiter, broker::FencingToken token) {
  ledger_.gate().After([this, waiter, token] {
    if (!waiter.peer->closed()) return;
    ledger_.DecideWhenRoom([this, name = waiter.request.name, token](const auto& decision) {
      const broker::Lock* lock = FindIn(decision.state.locks, name);
      if (lock == nullptr || lock->token != token || timings_.at(name).records > 1) return;
      decision.journal.Record(broker::LockSet{name});
      ServeLine(decision, name);
    });
  });
}

void Locks::ExpireDue() {
  const MonoTime now = ledger_.clock().Mono();
  std::vector<std::string> due;
  earliest_end_ = MonoTime::max();
  for (const auto& [name, timing] : timings_) {
    const MonoTime end = EndOf(name);
    earliest_end_ = std::min(earliest_end_, end);
    if (end < now) due.push_back(name);
  }
  for (const std::string& name : due) {
    if (!ledger_.HasRoom()) return;
    ledger_.DecideWhenRoom([this, name](const auto& decision) { Refresh(decision, name); });
  }
}

void Locks::DismissLate() {
  const MonoTime now = ledger_.clock().Mono();
  std::list<Waiter> late;
  for (std::list<Waiter>& line : std::views::values(lines_)) {
    line.remove_if([](const Waiter& waiter) { return waiter.peer->closed(); });
    for (auto next = line.begin(); next != line.end();) {
      if (const auto waiter = next++; waiter->deadline < now) late.splice(late.end(), line, waiter);
    }
  }
  std::erase_if(lines_, [](const auto& entry) { return entry.second.empty(); });
  for (const Waiter& waiter : late) {
    waiter.done(Fail(Code::kConflict, "lock {} was not free within {} ms",
                     Quoted(waiter.request.name), (waiter.deadline - waiter.since).count()));
  }
}

}  // namespace settle::node
