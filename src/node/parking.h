#pragma once

#include "broker/parked.h"
#include "node/fetching.h"

namespace settle::node {

// Some rows of a table, oldest first.
template <typename Row>
struct Listing {
  std::vector<std::pair<uint64_t, Row>> rows;  // Each with its number: for an entry, its ParkedId.
  std::optional<uint64_t> next;                // Where to go on from, if there may be more.
};

// What needs a person, and what people have done about it. Each `done` must wait at the gate.
class Parking {
 public:
  template <typename Row>
  using Listed = std::function<void(Result<Listing<Row>>)>;

  static constexpr size_t kMostListed = 1000;

  Parking(Ledger& ledger, Fetcher& fetcher) : ledger_(ledger), fetcher_(fetcher) {}

  // Each gives up to `limit` rows, from the number `from` on.
  void List(uint64_t from, size_t limit, Listed<broker::ParkedEntry> done);
  void ListAudit(uint64_t from, size_t limit, Listed<broker::AuditEntry> done);

  // An entry with its message, which is kNotFound if it has none.
  void Show(broker::ParkedId id,
            std::function<void(const Result<broker::ParkedEntry>&, const Loaded&)> done);

  // As broker::Unpark(). Fails with kNotFound if the entry has been dealt with.
  void Act(broker::ParkedId id, broker::Unparking how, std::function<void(const Status&)> done);

 private:
  Ledger& ledger_;
  Fetcher& fetcher_;
};

}  // namespace settle::node
