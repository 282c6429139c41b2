#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "once/hold.h"

namespace settle::once {

// All that a LockClient and its locks share: the back end, and who has entered what. Thread-safe.
class Keeper {
 public:
  explicit Keeper(std::unique_ptr<LockStore> store) : store_(std::move(store)) {}

  // Each success needs one Leave().
  Result<std::shared_ptr<Hold>> Enter(std::string_view name, const LockOptions& options);
  Status Leave(Hold& hold);

 private:
  using Entrant = std::pair<uint64_t, std::string>;  // A thread, and a lock's name.
  struct Entries {
    Entrant entrant;
    size_t count;
  };

  const std::unique_ptr<LockStore> store_;
  Background background_;

  std::mutex mutex_;
  std::map<Entrant, std::shared_ptr<Hold>> reentrant_;
  std::map<const Hold*, Entries> entries_;
};

}  // namespace settle::once
