#include "store/tables.h"

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "base/hash_map.h"

namespace settle::store {

const std::string* Rows::Find(std::string_view key) const {
  const std::optional<std::string>* change = layers_->FindChange(key);
  if (change == nullptr) return FindIn(stored_, key);
  return change->has_value() ? &**change : nullptr;
}

const std::optional<std::string>* TableLayer::FindChange(std::string_view key) const {
  const std::optional<std::string>* latest = nullptr;
  for (const TableLayer* layer = this; layer != nullptr; layer = layer->newer.get()) {
    if (const auto* change = FindIn(layer->changes, key)) latest = change;
  }
  return latest;
}

// Looks at no more than `limit` keys of each layer, so a long run of removals costs no more than
// live rows would.
void Rows::ListKeys(const std::string& from, const std::string& to, size_t limit) {
  const auto stop = [&]() -> const std::string& { return resume_ ? *resume_ : to; };
  std::vector<std::string_view> candidates;
  candidates.reserve(stored_.size());
  for (const auto& [key, value] : stored_) candidates.push_back(key);
  for (const TableLayer* layer = layers_.get(); layer != nullptr; layer = layer->newer.get()) {
    const auto merged = std::ssize(candidates);
    auto change = layer->changes.lower_bound(from);
    for (size_t seen = 0; change != layer->changes.end() && change->first < stop(); ++change) {
      if (seen++ == limit) resume_ = change->first;
      candidates.push_back(change->first);
    }
    std::ranges::inplace_merge(candidates, candidates.begin() + merged);
  }
  candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());

  for (const std::string_view key : candidates) {
    if (key >= stop()) break;
    if (keys_.size() == limit) {
      resume_ = key;
    } else if (Find(key) != nullptr) {
      keys_.emplace_back(key);
    }
  }
}

Tables::Tables(std::unique_ptr<Database> database, Worker& readers)
    : database_(std::move(database)), readers_(readers) {}

void Tables::Change(std::string key, std::optional<std::string> value) {
  constexpr size_t kNodeBytes = 128;
  const size_t bytes = kNodeBytes + key.size() + (value ? value->size() : 0);
  if (newest_->changes.insert_or_assign(std::move(key), std::move(value)).second) {
    changed_bytes_ += bytes;
  }
}

void Tables::Get(std::vector<std::string> keys, Done done) {
  Rows rows;
  rows.layers_ = oldest_;
  std::erase_if(keys, [this](const std::string& key) { return FindChange(key) != nullptr; });
  if (keys.empty()) return done(std::move(rows));

  auto read = [this, rows = std::move(rows), keys = std::move(keys)]() mutable -> Result<Rows> {
    for (std::string& key : keys) {
      SETTLE_ASSIGN(std::optional<std::string> value, database_->Get(key));
      if (value) rows.stored_.emplace(std::move(key), std::move(*value));
    }
    return std::move(rows);
  };
  RunThen(readers_, std::move(read), std::move(done));
}

void Tables::Scan(std::string from, std::string to, size_t limit, Done done) {
  Rows pinned;
  pinned.layers_ = oldest_;
  auto read = [this, rows = std::move(pinned), from, to, limit]() mutable -> Result<Rows> {
    SETTLE_TRY(database_->Scan(from, to, [&](std::string_view key, std::string_view value) {
      if (rows.stored_.size() == limit) {
        rows.resume_ = key;
        return false;
      }
      rows.stored_.emplace_hint(rows.stored_.end(), key, value);
      return true;
    }));
    return std::move(rows);
  };
  RunThen(readers_, std::move(read),
          [from = std::move(from), to = std::move(to), limit,
           done = std::move(done)](Result<Rows> rows) {
            if (rows) rows->ListKeys(from, to, limit);
            done(std::move(rows));
          });
}

std::shared_ptr<const RowChanges> Tables::Freeze() {
  SETTLE_CHECK(oldest_ == newest_);
  newest_ = oldest_->newer = std::make_shared<TableLayer>();
  changed_bytes_ = 0;
  return {oldest_, &oldest_->changes};
}

}  // namespace settle::store
