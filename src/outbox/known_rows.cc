#include "outbox/known_rows.h"

#include <algorithm>

#include "base/checksum.h"
#include "outbox/reader.h"

namespace settle::outbox {

KnownRows::Row::Row(std::string_view row_id, std::string_view key, WallTime written_at)
    : id(Hash64(row_id)),
      ordering_key(key.empty() ? 0 : Hash64(key.substr(0, Reader::kNarrowest)) | 1),
      since(written_at) {}

bool KnownRows::IsNew(const Row& row) {
  Entry* const entry = FindIn(rows_, row.id);
  if (entry == nullptr) {
    if (rows_.size() >= last_.parked + kMostOpen) is_full_ = true;
    return !is_full_ && !held_up_.contains(row.ordering_key);
  }
  entry->met_in_sweep = sweep_;
  if (entry->parked) Parked(row);
  return false;
}

void KnownRows::Given(const Row& row) { rows_[row.id] = {row.since, sweep_}; }

void KnownRows::Parked(const Row& row) {
  rows_[row.id].parked = true;
  if (row.ordering_key != 0) held_up_.insert(row.ordering_key);
}

void KnownRows::Forget(std::string_view row_id) { rows_.erase(Hash64(row_id)); }

void KnownRows::BeginSweep() {
  ++sweep_;
  held_up_.clear();
  is_full_ = false;
}

void KnownRows::EndSweep() {
  erase_if(rows_, [this](const auto& row) { return row.second.met_in_sweep != sweep_; });
  if (rows_.load_factor() < 0.01F && rows_.bucket_count() > 1000) rows_.rehash(0);
  last_ = {};
  for (const auto& [id, entry] : rows_) {
    last_.parked += entry.parked ? 1 : 0;
    last_.oldest = std::min(entry.since, last_.oldest.value_or(entry.since));
  }
}

}  // namespace settle::outbox
