#pragma once

#include <algorithm>
#include <map>
#include <ranges>
#include <string_view>
#include <utility>

#include "base/hash_map.h"
#include "base/ids.h"

namespace settle::broker {

// Topics or groups, by id and by name. An Item has `id` and `config.name`, and never moves.
template <typename Item>
class Catalog {
 public:
  using Id = decltype(Item::id);

  // What a checkpoint keeps.
  struct Contents {
    Id last_id{};
    std::map<Id, Item> items;
  };

  Catalog() = default;
  explicit Catalog(Contents contents) : contents_(std::move(contents)) {
    for (auto& [id, item] : contents_.items) Enter(item);
  }
  Catalog(Catalog&&) noexcept = default;
  Catalog& operator=(Catalog&&) noexcept = default;

  [[nodiscard]] const Item* Find(std::string_view name) const { return Lookup(by_name_, name); }
  [[nodiscard]] const Item* Find(Id id) const { return Lookup(by_id_, id); }

  // Requires: it exists.
  [[nodiscard]] const Item& At(Id id) const { return *by_id_.at(id); }
  [[nodiscard]] Item& At(Id id) { return *by_id_.at(id); }

  // Creates the item, or replaces its config. Requires: a name never changes.
  Item& Save(Id id, const decltype(Item::config)& config) {
    Item& item = contents_.items[id];
    item.id = id;
    item.config = config;
    contents_.last_id = std::max(contents_.last_id, id);
    Enter(item);
    return item;
  }

  // Requires: it exists.
  void Erase(Id id) {
    by_name_.erase(At(id).config.name);
    by_id_.erase(id);
    contents_.items.erase(id);
  }

  [[nodiscard]] Id next_id() const { return Id{Raw(contents_.last_id) + 1}; }
  [[nodiscard]] size_t size() const { return contents_.items.size(); }
  [[nodiscard]] auto all() const { return std::views::values(contents_.items); }
  [[nodiscard]] auto all() { return std::views::values(contents_.items); }
  [[nodiscard]] const Contents& contents() const { return contents_; }

 private:
  static const Item* Lookup(const auto& index, const auto& key) {
    const auto found = index.find(key);
    return found == index.end() ? nullptr : found->second;
  }

  void Enter(Item& item) {
    by_id_[item.id] = &item;
    by_name_[item.config.name] = &item;
  }

  Contents contents_;
  HashMap<Id, Item*> by_id_;
  NameMap<Item*> by_name_;
};

}  // namespace settle::broker
