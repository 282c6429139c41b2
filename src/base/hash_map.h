#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>
#include <string>
#include <string_view>

namespace settle {

// Inserting moves the elements: hold no reference across it.
template <typename Key, typename Value>
using HashMap = boost::unordered_flat_map<Key, Value>;

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
};

// The same, searchable by std::string_view.
template <typename Value>
using NameMap = boost::unordered_flat_map<std::string, Value, TextHash, std::equal_to<>>;

// The value under `key` in any map, or null.
template <typename Map, typename Key>
auto* FindIn(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace settle
