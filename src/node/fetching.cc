#include "node/fetching.h"

#include <algorithm>

namespace settle::node {
namespace {

struct Walk : std::enable_shared_from_this<Walk> {
  explicit Walk(Ledger& owner) : ledger(owner) {}

  void LoadMore() {
    if (next == positions.size()) return done();
    constexpr size_t kMostBytesLoaded = 1 * kMiB;
    std::vector<Position> wanted;
    for (const std::optional<Position>& position : std::span(positions).subspan(next)) {
      if (position) wanted.push_back(*position);
    }
    ledger.store().messages().Load(
        std::move(wanted), kMostBytesLoaded, [self = shared_from_this()](auto messages) {
          self->loaded = std::move(messages);
          self->ledger.DecideWhenRoom([self](const auto& decision) { self->Decide(decision); });
        });
  }

  void Decide(const broker::Decision& decision) {
    static const Loaded kNone = Fail(Code::kNotFound, "there is no such message");
    auto message = loaded.begin();
    for (; next < positions.size() && ledger.HasRoom(); ++next) {
      if (positions[next] && message == loaded.end()) break;
      decide(decision, next, positions[next] ? *message++ : kNone);
    }
    loaded.clear();
    if (next == positions.size()) return done();
    ledger.Later([self = shared_from_this()] { self->LoadMore(); });
  }

  Ledger& ledger;
  std::vector<std::optional<Position>> positions;
  std::function<void(const broker::Decision&, size_t, const Loaded&)> decide;
  Task done;
  std::vector<Loaded> loaded;
  size_t next = 0;
};

}  // namespace

void DecideOnEach(Ledger& ledger, std::vector<std::optional<Position>> positions,
                  std::function<void(const broker::Decision&, size_t, const Loaded&)> decide,
                  Task done) {
  for (std::optional<Position>& position : positions) {
    if (position > ledger.state().last_message) position.reset();
  }
  const auto walk = std::make_shared<Walk>(ledger);
  walk->positions = std::move(positions);
  walk->decide = std::move(decide);
  walk->done = std::move(done);
  walk->LoadMore();
}

void Fetcher::Add(Job job) {
  jobs_.push_back(std::move(job));
  if (!in_round_) StartRound();
}

void Fetcher::StartRound() {
  constexpr size_t kMostJobsInRound = 1024;
  const size_t count = std::min(jobs_.size(), kMostJobsInRound);
  in_round_ = true;
  std::vector<std::string> keys;
  for (Job& job : jobs_ | std::views::take(count)) {
    std::ranges::move(job.keys, std::back_inserter(keys));
  }
  ledger_.store().tables().Get(
      std::move(keys), [this, count](Result<store::Rows> rows) { OnRows(count, std::move(rows)); });
}

void Fetcher::OnRows(size_t jobs, Result<store::Rows> rows) {
  if (!rows) {
    for (; jobs > 0; --jobs) FinishFirst(Fail(rows.error()));
    return EndRound();
  }
  std::vector<std::optional<Position>> positions;
  for (const Job& job : jobs_ | std::views::take(jobs)) positions.push_back(job.message);
  DecideOnEach(
      ledger_, std::move(positions),
      [this, rows = std::move(*rows)](const auto& decision, size_t, const Loaded& message) {
        FinishFirst(jobs_.front().decide(decision, rows, message));
      },
      [this] { EndRound(); });
}

void Fetcher::EndRound() {
  in_round_ = !jobs_.empty();
  if (in_round_) ledger_.Later([this] { StartRound(); });
}

void Fetcher::FinishFirst(const Status& status) {
  const Job job = std::move(jobs_.front());
  jobs_.pop_front();
  job.done(status);
}

}  // namespace settle::node
