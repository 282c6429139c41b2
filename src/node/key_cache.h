#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash_map.h"
#include "broker/decision.h"
#include "node/key_filter.h"
#include "store/tables.h"

namespace settle::node {

// Answers decisions about keys from memory. Most keys are new, which a filter can tell, and most
// repeats are recent. For the rest it notes the key, and the decision is made again once Fetch() is
// done.
class KeyCache final : public broker::KeyRows {
 public:
  explicit KeyCache(store::Tables& tables) : tables_(tables) {}

  Result<const std::string*> Find(const std::string& key) override;
  void OnSet(const broker::KeySet& set);

  // Runs `done` when the rows that Find() has lacked are here, which may be at once.
  void Fetch(Task done);

  // Forgets what has not been fetched lately.
  void Tick(MonoTime now);

  // A filter cannot forget a key, so it is made afresh: Keep() every key that has a row. Until the
  // first is finished, every key is looked for on the disk.
  void BeginFilter() { next_filter_ = std::make_unique<KeyFilter>(); }
  void Keep(std::string_view key) { next_filter_->Add(key); }
  void FinishFilter() { filter_ = std::move(next_filter_); }

 private:
  using Fetched = NameMap<Result<std::optional<std::string>>>;

  store::Tables& tables_;
  std::unique_ptr<KeyFilter> filter_;
  std::unique_ptr<KeyFilter> next_filter_;
  std::vector<std::string> wanted_;
  Fetched fetched_;
  Fetched fetched_earlier_;
  MonoTime aged_at_;
};

}  // namespace settle::node
