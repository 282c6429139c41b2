#include "node/key_cache.h"

#include <utility>

#include "base/disk.h"

namespace settle::node {

Result<const std::string*> KeyCache::Find(const std::string& key) {
  if (filter_ && !filter_->MayHave(key)) return nullptr;
  const auto value_of = [](const std::optional<std::string>& row) { return row ? &*row : nullptr; };
  if (const std::optional<std::string>* changed = tables_.FindChange(key))
    return value_of(*changed);
  for (const Fetched* rows : {&fetched_, &fetched_earlier_}) {
    if (const auto* row = FindIn(*rows, key)) return row->map(value_of);
  }
  wanted_.push_back(key);
  return NotCached();
}

void KeyCache::OnSet(const broker::KeySet& set) {
  if (set.use && filter_) filter_->Add(set.key);
  if (set.use && next_filter_) next_filter_->Add(set.key);
  fetched_.erase(set.key);
  fetched_earlier_.erase(set.key);
}

void KeyCache::Fetch(Task done) {
  if (wanted_.empty()) return done();
  const std::vector<std::string> keys = std::exchange(wanted_, {});
  tables_.Get(keys, [this, keys, done = std::move(done)](const Result<store::Rows>& rows) {
    for (const std::string& key : keys) {
      fetched_.insert_or_assign(key, rows.map([&key](const store::Rows& found) {
        const std::string* row = found.Find(key);
        return row != nullptr ? std::optional(*row) : std::nullopt;
      }));
    }
    done();
  });
}

void KeyCache::Tick(MonoTime now) {
  wanted_.clear();
  if (now - aged_at_ < 50ms) return;
  aged_at_ = now;
  fetched_earlier_ = std::exchange(fetched_, {});
}

}  // namespace settle::node
