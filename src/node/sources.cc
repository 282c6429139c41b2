#include "node/sources.h"

#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "broker/row_keys.h"
#include "wire/properties.h"

namespace settle::node {

struct Sources::Batch {
  broker::SourceId source{};
  std::vector<broker::SourceRow> rows;
  std::vector<broker::RowFate> fates;
  std::set<std::string_view> held_up;  // Ordering keys.
  bool prepared = false;
};

void Sources::Open(broker::SourceConfig config,
                   std::function<void(Result<broker::SourceId>)> done) {
  ledger_.DecideThen(
      [config = std::move(config)](auto& decision) { return broker::SaveSource(decision, config); },
      ledger_.gate().Behind(std::move(done)));
}

void Sources::Relay(broker::SourceId source, std::vector<broker::SourceRow> rows, Fates done) {
  const auto batch = std::make_shared<Batch>(Batch{source, std::move(rows)});
  ledger_.DecideThen(
      [this, batch](const broker::Decision& decision) {
        return RelaySome(decision, *batch).map([&batch] { return std::move(batch->fates); });
      },
      // The relay is about to delete the only other copy.
      [this, done = std::move(done)](Result<std::vector<broker::RowFate>> fates) {
        ledger_.AfterSync([done, fates = std::move(fates)] { done(fates); });
      });
}

// After kBusy it goes on from where it stopped.
Status Sources::RelaySome(const broker::Decision& decision, Batch& batch) {
  const broker::Source& source = decision.state.sources.At(batch.source);
  for (const broker::SourceRow& row : std::span(batch.rows).subspan(batch.fates.size())) {
    if (!ledger_.HasRoom()) return Fail(Error{Code::kBusy});
    settled_.erase(source.id);
    const std::string_view key = wire::FindProperty(row.properties, wire::property::kOrderingKey);
    const Result<broker::RowFate> fate = batch.held_up.contains(key)
                                             ? broker::RowFate::kHeldUp
                                             : broker::RelayRow(decision, source, row);
    if (!fate) {
      if (fate.error().code == Code::kBusy && !std::exchange(batch.prepared, true)) {
        for (const broker::SourceRow& later : std::span(batch.rows).subspan(batch.fates.size())) {
          broker::PrepareForRow(decision, source, later);
        }
      }
      return Fail(fate.error());
    }
    if (fate == broker::RowFate::kParked && !key.empty()) batch.held_up.insert(key);
    batch.fates.push_back(*fate);
  }
  return {};
}

void Sources::ListWriteBacks(broker::SourceId id, std::function<void(Result<WriteBacks>)> done) {
  const broker::Source& source = ledger_.state().sources.At(id);
  const broker::Group* callback = ledger_.state().groups.Find(source.config.callback);
  const GroupId now = callback != nullptr ? callback->id : GroupId{};
  if (const GroupId before = std::exchange(callbacks_[id], now);
      before != GroupId{} && before != now) {
    return done(Fail(Code::kNoGroup, "callback '{}' has been removed", source.config.callback));
  }
  if (source.written_back == source.last_write_back) return done(WriteBacks{});
  const auto read = [](const store::Rows& rows) -> Result<WriteBacks> {
    WriteBacks found;
    for (const std::string& key : rows.keys()) {
      SETTLE_ASSIGN(auto write_back, broker::DecodeRow<broker::WriteBack>(*rows.Find(key)));
      found.push_back({broker::ParseWriteBackKey(key), std::move(write_back)});
    }
    return found;
  };
  ledger_.store().tables().Scan(
      broker::WriteBackKey(id, source.written_back + 1),
      broker::WriteBackKey(id, source.last_write_back + 1), kMostWriteBacks,
      [read, done = ledger_.gate().Behind(std::move(done))](const Result<store::Rows>& rows) {
        done(rows.and_then(read));
      });
}

void Sources::Confirm(broker::SourceId source, WriteBacks applied, Task done) {
  ledger_.DecideWhenRoom(
      [this, source, applied = std::move(applied), done = std::move(done)](const auto& decision) {
        broker::ConfirmWriteBacks(decision, decision.state.sources.At(source), applied);
        ledger_.gate().After(done);
      });
}

void Sources::Settle(broker::SourceId source) {
  if (!settled_.contains(source) && ledger_.Record(broker::SourceSettled{source})) {
    settled_.insert(source);
  }
}

void Sources::Report(const std::string& name, SourceStatus status) {
  status.reported_at = ledger_.clock().Mono();
  statuses_[name] = std::move(status);
}

}  // namespace settle::node
