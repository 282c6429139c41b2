#include "node/walks.h"

#include <memory>

namespace settle::node {
namespace {

struct MessageWalk : std::enable_shared_from_this<MessageWalk> {
  MessageWalk(Ledger& owner, std::vector<Position> all, LoadedVisitor visitor, Task then)
      : ledger(owner),
        positions(std::move(all)),
        visit(std::move(visitor)),
        done(std::move(then)) {}

  void LoadMore() {
    if (next == positions.size()) return done();
    const auto rest = std::span(positions).subspan(next);
    ledger.store().messages().Load(
        {rest.begin(), rest.end()}, 256 * kKiB,
        [self = shared_from_this()](const auto& loaded) { self->Take(loaded); });
  }

  void Take(const std::vector<Loaded>& loaded) {
    for (const Loaded& message : loaded) {
      if (!visit(next++, message)) return done();
    }
    ledger.Later([self = shared_from_this()] { self->LoadMore(); });
  }

  Ledger& ledger;
  std::vector<Position> positions;
  LoadedVisitor visit;
  Task done;
  size_t next = 0;
};

}  // namespace

void WalkRows(Ledger& ledger, std::string from, std::string to, RowVisitor visit,
              std::function<void(const Status&)> done) {
  constexpr size_t kRowsAtOnce = 1024;
  auto take = [&ledger, to, visit = std::move(visit),
               done = std::move(done)](const Result<store::Rows>& rows) {
    if (!rows) return done(Fail(rows.error()));
    for (const std::string& key : rows->keys()) {
      const Result<bool> wants_more = visit(key, *rows->Find(key));
      if (!wants_more) return done(Fail(wants_more.error()));
      if (!*wants_more) return done({});
    }
    rows->resume() ? WalkRows(ledger, *rows->resume(), to, visit, done) : done({});
  };
  ledger.store().tables().Scan(std::move(from), std::move(to), kRowsAtOnce, std::move(take));
}

void WalkMessages(Ledger& ledger, std::vector<Position> positions, LoadedVisitor visit, Task done) {
  std::make_shared<MessageWalk>(ledger, std::move(positions), std::move(visit), std::move(done))
      ->LoadMore();
}

}  // namespace settle::node
