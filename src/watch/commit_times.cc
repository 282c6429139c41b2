#include "watch/commit_times.h"

namespace settle::watch {

CommitTimes::CommitTimes(node::Ledger& ledger) : gate_(ledger.gate()), clock_(ledger.clock()) {
  ledger.Watch(*this);
}

void CommitTimes::OnMessage(const wire::StoredMessage& /*stored*/) {
  if (!batches_.empty() && batches_.back().ticket == gate_.Now()) {
    ++batches_.back().messages;
    return;
  }
  batches_.push_back({gate_.Now(), Stopwatch::now(), 1});
  gate_.After([this] {
    messages_.Add(Stopwatch::now() - batches_.front().opened_at, batches_.front().messages);
    batches_.pop_front();
  });
}

void CommitTimes::Tick() {
  if (!gate_.Admits(watched_)) return;
  watched_ = gate_.Now();
  watched_since_ = clock_.Mono();
}

Duration CommitTimes::waiting() const {
  return gate_.Admits(watched_) ? 0ms : clock_.Mono() - watched_since_;
}

}  // namespace settle::watch
