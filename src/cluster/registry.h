#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace settle::cluster {

using Values = std::map<std::string, std::string, std::less<>>;

// All of it happens at one instant.
struct Transaction {
  struct Entry {
    std::string key;
    std::optional<std::string> value;  // None stands for no such key.
  };

  // Written whatever else happens. It goes by itself once its writer has stopped making calls.
  std::optional<Entry> leased;

  // The writes are made only if all is as expected.
  std::vector<Entry> expected;
  std::vector<Entry> writes;

  // The keys that start with this are read afterwards.
  std::optional<std::string> prefix;
};

struct Outcome {
  bool written = false;
  Values values;
};

// The one store that all members agree on: etcd. Keys are within the cluster's own part of it.
class Registry {
 public:
  virtual ~Registry() = default;

  // Calls `done` from the loop. A transaction that fails may have taken effect, or may yet.
  virtual void Run(Transaction transaction, std::function<void(Result<Outcome>)> done) = 0;
};

}  // namespace settle::cluster
