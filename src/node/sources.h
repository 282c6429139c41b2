#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "broker/sources.h"
#include "node/ledger.h"

namespace settle::node {

// What a relay last said of itself. It is not stored.
struct SourceStatus {
  std::string database;  // With no password.
  bool connected = false;
  std::string error;                       // Why it is not working, if it is not.
  std::optional<Duration> oldest_pending;  // The age of the oldest row that is waiting.
  uint64_t sent = 0;                       // Since this process started.
  uint64_t parked = 0;
  MonoTime reported_at;  // A relay that is well reports every few seconds.
};

// The outbox relay's way into the node. Each `done` is called from the loop or at once, and only
// when all that it depends on has committed. A source has one Relay() under way at a time.
class Sources {
 public:
  using Fates = std::function<void(Result<std::vector<broker::RowFate>>)>;
  using WriteBacks = std::vector<broker::QueuedWriteBack>;

  static constexpr size_t kMostWriteBacks = 1000;

  explicit Sources(Ledger& ledger) : ledger_(ledger) {}

  void Open(broker::SourceConfig config, std::function<void(Result<broker::SourceId>)> done);

  // As broker::RelayRow(), for each in order. After a failure some may have been sent; presenting
  // them again is harmless.
  void Relay(broker::SourceId source, std::vector<broker::SourceRow> rows, Fates done);

  // The first write-backs that are not confirmed; none if there are none, which is cheap to ask.
  // Apply them in order, and confirm them before presenting another row that was selected earlier.
  // Fails with kNoGroup, once, if its callback has gone: every row must be presented again.
  void ListWriteBacks(broker::SourceId id, std::function<void(Result<WriteBacks>)> done);
  void Confirm(broker::SourceId source, WriteBacks applied, Task done);

  // Says that no row sent so far, by this process or an earlier one, is left in the table. Until
  // then their keys do not expire. It is cheap to repeat. If a deletion has failed, present the
  // rows again first: that is what starts their keys' window afresh.
  void Settle(broker::SourceId source);

  void Report(const std::string& name, SourceStatus status);
  [[nodiscard]] const std::map<std::string, SourceStatus>& statuses() const { return statuses_; }

 private:
  struct Batch;

  Status RelaySome(const broker::Decision& decision, Batch& batch);

  Ledger& ledger_;
  std::map<std::string, SourceStatus> statuses_;
  std::set<broker::SourceId> settled_;             // Those that have had no rows since.
  std::map<broker::SourceId, GroupId> callbacks_;  // As each relay last heard.
};

}  // namespace settle::node
