#pragma once

#include "broker/state.h"
#include "store/tables.h"

namespace settle::node {

// Puts the broker's rows in the store's tables. Neither room knows the other.
class TableWriter final : public broker::RowWriter {
 public:
  explicit TableWriter(store::Tables& tables) : tables_(tables) {}

  void Put(std::string key, std::string value) override {
    tables_.Put(std::move(key), std::move(value));
  }
  void Erase(std::string key) override { tables_.Erase(std::move(key)); }

 private:
  store::Tables& tables_;
};

}  // namespace settle::node
