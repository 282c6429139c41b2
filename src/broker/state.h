#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/catalog.h"
#include "broker/changes.h"
#include "wire/stored_message.h"

namespace settle::broker {

// These structs are the format of a checkpoint: see base/archive.h.

struct Queue {
  QueueOffset begin = 0;
  QueueOffset end = 0;
  Position first_position{};  // Of offset 0, once there is one.
};

struct Topic {
  TopicId id{};
  TopicConfig config;
  std::vector<Queue> queues;  // Never shrinks, so that no offset is ever given out twice.
};

struct Progress {
  QueueOffset offset = 0;
  uint32_t rewinds = 0;
};

struct Group {
  GroupId id{};
  GroupConfig config;
  bool broadcast = false;
  std::map<TopicId, wire::Subscription> subscriptions;
  std::map<QueueId, Progress> progress;
  std::map<QueueId, std::string> lock_holders;
};

// Takes the changes to state that is too large for memory. Keys are made in row_keys.h.
class RowWriter {
 public:
  virtual ~RowWriter() = default;
  virtual void Put(std::string key, std::string value) = 0;
  virtual void Erase(std::string key) = 0;
};

// What the log adds up to. Only Apply() changes it: on a leader as it appends, and in recovery.
// Applying cannot refuse, because the decision that made the record has checked everything.
struct State {
  Catalog<Topic> topics;
  Catalog<Group> groups;
  WallTime last_stored_at;
  Position last_message{};
  size_t queue_count = 0;

  void Apply(const wire::StoredMessage& stored);
  void Apply(const Change& change, Position position, RowWriter& rows);

  [[nodiscard]] const Queue& QueueAt(QueueId queue) const {
    return topics.At(queue.topic).queues.at(queue.number);
  }

  // Equal states give equal bytes.
  [[nodiscard]] std::string Save() const;
  // No bytes give the empty state.
  static std::optional<State> Restore(std::string_view bytes);
};

std::string EncodeChange(const Change& change);
std::optional<Change> DecodeChange(std::string_view bytes);

}  // namespace settle::broker
