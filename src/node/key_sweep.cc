#include "node/key_sweep.h"

#include <variant>

#include "base/logging.h"
#include "broker/keys.h"
#include "broker/row_keys.h"

namespace settle::node {

void KeySweep::Tick() {
  constexpr size_t kMostFreed = 4'000'000;
  if (sweeping_ || (ledger_.clock().Mono() < due_at_ && freed_ < kMostFreed)) return;
  sweeping_ = true;
  ledger_.keys().BeginFilter();
  ScanFrom(std::string(broker::kFirstKeyRow));
}

void KeySweep::OnChange(const broker::Change& change, Position /*position*/) {
  const auto* set = std::get_if<broker::KeySet>(&change);
  if (set != nullptr && !set->use && !sweeping_) ++freed_;
}

void KeySweep::ScanFrom(std::string key) {
  constexpr size_t kRowsAtOnce = 1024;
  const auto on_rows = [this](Result<store::Rows> rows) {
    if (!rows) {
      LogError("idempotency keys cannot be swept, so they are all kept: {}; check the disk",
               rows.error().message);
      due_at_ = ledger_.clock().Mono() + 1min;
      freed_ = 0;
      sweeping_ = false;
      return;
    }
    ledger_.DecideWhenRoom(
        [this, rows = std::move(*rows)](const auto& decision) { Sift(decision, rows); });
  };
  ledger_.store().tables().Scan(std::move(key), std::string(broker::kAfterKeyRows), kRowsAtOnce,
                                on_rows);
}

void KeySweep::Sift(const broker::Decision& decision, const store::Rows& rows) {
  for (const std::string& key : rows.keys()) {
    const std::string* value = rows.Find(key);
    if (value == nullptr) continue;
    const Result<broker::KeyRow> row = broker::DecodeRow<broker::KeyRow>(*value);
    if (row && broker::HasExpired(decision, *row)) {
      decision.journal.Record(broker::KeySet{key});
    } else {
      ledger_.keys().Keep(key);
    }
  }
  if (rows.resume()) return ScanFrom(*rows.resume());
  ledger_.keys().FinishFilter();
  due_at_ = ledger_.clock().Mono() + decision.rules.key_window / 4;
  freed_ = 0;
  sweeping_ = false;
}

}  // namespace settle::node
