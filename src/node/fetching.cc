#include "node/fetching.h"

#include "node/lookups.h"

namespace settle::node {
namespace {

// Holds a message only while there is room to use it, so that a slow disk cannot fill the memory.
struct Fetch : std::enable_shared_from_this<Fetch> {
  Fetch(Ledger& owner, Position position) : ledger(owner), message(position) {}

  void LoadWhenRoom() {
    ledger.WhenRoom([self = shared_from_this()] {
      LoadMessage(self->ledger, self->message, [self](auto loaded) { self->OnLoaded(loaded); });
    });
  }

  void OnLoaded(const Result<store::LoadedMessage>& loaded) {
    if (!loaded) return done(Fail(loaded.error()));
    if (!ledger.HasRoom()) return LoadWhenRoom();
    done(ledger.Decide([&](const broker::Decision& decision) {
      return decide(decision, {std::move(rows), *loaded});
    }));
  }

  Ledger& ledger;
  Position message;
  store::Rows rows;
  std::function<void(Status)> done;
  std::function<Status(const broker::Decision&, const Fetched&)> decide;
};

}  // namespace

void DecideWith(Ledger& ledger, Inputs inputs, std::function<void(Status)> done,
                std::function<Status(const broker::Decision&, const Fetched&)> decide) {
  const auto fetch = std::make_shared<Fetch>(ledger, inputs.message);
  fetch->done = std::move(done);
  fetch->decide = std::move(decide);
  ledger.store().tables().Get(std::move(inputs.keys), [fetch](Result<store::Rows> rows) {
    if (!rows) return fetch->done(Fail(rows.error()));
    fetch->rows = std::move(*rows);
    fetch->LoadWhenRoom();
  });
}

}  // namespace settle::node
