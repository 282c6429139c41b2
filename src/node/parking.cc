#include "node/parking.h"

#include "broker/row_keys.h"
#include "node/lookups.h"

namespace settle::node {
namespace {

template <typename Row>
Result<Listing<Row>> ToListing(const store::Rows& rows) {
  Listing<Row> listing;
  for (const std::string& key : rows.keys()) {
    SETTLE_ASSIGN(Row row, broker::DecodeRow<Row>(*rows.Find(key)));
    listing.rows.emplace_back(broker::FirstNumberOf(key), std::move(row));
  }
  if (rows.resume()) listing.next = broker::FirstNumberOf(*rows.resume());
  return listing;
}

template <typename Row>
void ListRows(Ledger& ledger, std::string from, std::string_view to, size_t limit,
              Parking::Listed<Row> done) {
  ledger.store().tables().Scan(std::move(from), std::string(to),
                               std::clamp<size_t>(limit, 1, Parking::kMostListed),
                               [done = std::move(done)](const Result<store::Rows>& rows) {
                                 done(rows.and_then(ToListing<Row>));
                               });
}

Result<broker::ParkedEntry> EntryIn(const store::Rows& rows, broker::ParkedId id) {
  const std::string* row = rows.Find(broker::ParkedKey(id));
  if (row == nullptr) return Fail(Code::kNotFound, "there is no parked entry {}", Raw(id));
  return broker::DecodeRow<broker::ParkedEntry>(*row);
}

}  // namespace

void Parking::List(uint64_t from, size_t limit, Listed<broker::ParkedEntry> done) {
  ListRows(ledger_, broker::ParkedKey(broker::ParkedId{from}), broker::kAfterParkedKeys, limit,
           std::move(done));
}

void Parking::ListAudit(uint64_t from, size_t limit, Listed<broker::AuditEntry> done) {
  ListRows(ledger_, broker::AuditKey(Position{from}), broker::kAfterAuditKeys, limit,
           std::move(done));
}

void Parking::Show(broker::ParkedId id,
                   std::function<void(const Result<broker::ParkedEntry>&, const Loaded&)> done) {
  ledger_.store().tables().Get({broker::ParkedKey(id)}, [this, id,
                                                         done = std::move(done)](const auto& rows) {
    const auto entry = rows.and_then([id](const store::Rows& found) { return EntryIn(found, id); });
    if (!entry || !entry->message) return done(entry, Fail(Code::kNotFound, "it has no message"));
    LoadMessage(ledger_, entry->message->position,
                [entry, done](const Loaded& message) { done(entry, message); });
  });
}

// The entry says which message to load, and is read again with that.
void Parking::Act(broker::ParkedId id, broker::Unparking how,
                  std::function<void(const Status&)> done) {
  Fetcher::Job job{.keys = {broker::ParkedKey(id)}, .done = std::move(done)};
  job.decide = [id, how = std::move(how)](const auto& decision, const store::Rows& rows,
                                          const Loaded& message) -> Status {
    SETTLE_ASSIGN(const broker::ParkedEntry entry, EntryIn(rows, id));
    return broker::Unpark(decision, id, entry, how, message);
  };
  ledger_.store().tables().Get(job.keys, [this, id, job](const Result<store::Rows>& rows) mutable {
    if (!rows) return job.done(Fail(rows.error()));
    const Result<broker::ParkedEntry> entry = EntryIn(*rows, id);
    if (entry && entry->message) job.message = entry->message->position;
    fetcher_.Add(std::move(job));
  });
}

}  // namespace settle::node
