#pragma once

#include <string>

#include "node/ledger.h"

namespace settle::node {

// Goes through all the keys, at the start and from time to time. It frees those that have expired,
// and makes the cache a new filter of the rest.
class KeySweep final : private Ledger::Observer {
 public:
  explicit KeySweep(Ledger& ledger) : ledger_(ledger) { ledger.Watch(*this); }

  void Tick();

 private:
  void OnChange(const broker::Change& change, Position position) override;
  void ScanFrom(std::string key);
  void Sift(const broker::Decision& decision, const store::Rows& rows);

  Ledger& ledger_;
  bool sweeping_ = false;
  MonoTime due_at_;
  size_t freed_ = 0;  // Keys that the filter still has.
};

}  // namespace settle::node
