#pragma once

#include <string>

#include "broker/state.h"

namespace settle::node {

// A message has a copy for each place that it has been in.
struct Place {
  enum class Kind : uint8_t { kQueue, kTimer, kTransaction, kRetry, kDeadLetter };

  Kind kind{};
  std::string group;  // Whose retry or dead letter it is. Empty if that has been deleted.

  [[nodiscard]] bool of_group() const { return kind == Kind::kRetry || kind == Kind::kDeadLetter; }
};

Place PlaceOf(const broker::State& state, const wire::StoredMessage& stored);

}  // namespace settle::node
