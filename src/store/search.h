#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/log_reader.h"
#include "store/saved_keys.h"
#include "wire/properties.h"

namespace settle::store {

// Calls visit(kind, key) for each key by which a message can be found, and returns its tag.
template <typename Visit>
std::string_view ReadTagAndKeys(const wire::Message& message, Visit visit) {
  std::string_view tag;
  std::string_view keys;
  std::string_view client_id;
  wire::ForEachProperty(message.properties, [&](std::string_view name, std::string_view value) {
    if (name == wire::property::kTag) tag = value;
    if (name == wire::property::kKeys) keys = value;
    if (name == wire::property::kClientId) client_id = value;
  });
  if (!client_id.empty()) visit(KeyKind::kClientId, client_id);
  while (!keys.empty()) {
    if (const std::string_view key = TakeUntil(keys, " "); !key.empty()) {
      visit(KeyKind::kUserKey, key);
    }
  }
  return tag;
}

struct KeyQuery {
  TopicId topic{};
  KeyKind kind{};
  std::string key;
  TimeRange stored;
  Position first{};  // Of the messages to look among.
  Position last{};
  std::vector<QueueOffset> begins;  // Of each of the topic's queues: what is trimmed is left out.
  int max_messages = 1;
  size_t max_bytes = 0;  // The first message may exceed this.
  Address store_host;
  // Takes all that the log has, of any topic, in a queue or not, and gives only their positions.
  bool anywhere = false;

  [[nodiscard]] KeyScope Scope() const {
    return {HashKey(topic, kind, key), stored, first, last, anywhere};
  }
};

struct Matches {
  std::string messages;  // Newest first, in the form that a pull returns.
  int count = 0;
  std::vector<Position> positions;
};

// Reads each message that the indexes suggest, and keeps those that really match. `recent` is what
// RecentKeys found.
Result<Matches> FindMatches(const KeyQuery& query, std::span<const Position> recent,
                            SavedKeys& saved, LogReader& reader);

}  // namespace settle::store
