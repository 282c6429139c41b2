#include "node/conflicts.h"

#include <algorithm>

#include "base/logging.h"
#include "base/text.h"

namespace settle::node {

void Conflicts::Report(Kind kind, std::string_view group, std::string text) {
  constexpr size_t kMostKept = 1000;
  if (conflicts_.size() > kMostKept) {
    conflicts_.erase(std::ranges::min_element(
        conflicts_, {}, [](const auto& entry) { return entry.second.last_at; }));
  }
  const auto [entry, is_new] =
      conflicts_.try_emplace({kind, std::string(group)}, Conflict{.first_at = clock_.Wall()});
  Conflict& conflict = entry->second;
  // Each contradicted transaction is an event of its own; the others are states.
  if (is_new || kind == Kind::kContradictedTransaction ||
      clock_.Mono() - conflict.logged_at >= 10min) {
    LogWarning("group {}: {}", Quoted(group), text);
    conflict.logged_at = clock_.Mono();
  }
  conflict.text = std::move(text);
  conflict.last_at = clock_.Wall();
}

}  // namespace settle::node
