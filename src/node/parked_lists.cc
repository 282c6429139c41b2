#include "node/parked_lists.h"

#include "broker/row_keys.h"
#include "node/walks.h"

namespace settle::node {

void ListParked(Ledger& ledger, const ParkedFilter& filter, uint64_t from, size_t limit,
                Parking::Listed<broker::ParkedEntry> done) {
  const auto listing = std::make_shared<Listing<broker::ParkedEntry>>();
  const auto add = [listing, filter, limit](std::string_view key,
                                            std::string_view row) -> Result<bool> {
    if (listing->rows.size() == limit) {
      listing->next = broker::FirstNumberOf(key);
      return false;
    }
    SETTLE_ASSIGN(auto entry, broker::DecodeRow<broker::ParkedEntry>(row));
    if (filter.Matches(entry))
      listing->rows.emplace_back(broker::FirstNumberOf(key), std::move(entry));
    return true;
  };
  WalkRows(ledger, broker::ParkedKey(broker::ParkedId{from}), std::string(broker::kAfterParkedKeys),
           add, [listing, done = std::move(done)](const Status& status) {
             done(status.map([&listing] { return std::move(*listing); }));
           });
}

}  // namespace settle::node
