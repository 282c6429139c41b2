#pragma once

#include <string>

#include "wire/message.h"
#include "wire/properties.h"

namespace settle::wire {

// A message with its own copy of the properties. The body stays where it was.
class EditedMessage {
 public:
  explicit EditedMessage(const Message& original)
      : message(original), properties_(original.properties) {
    message.properties = properties_;
  }
  EditedMessage(const EditedMessage&) = delete;
  EditedMessage& operator=(const EditedMessage&) = delete;

  // An empty value removes the property.
  void Set(std::string_view name, std::string_view value) {
    SetProperty(properties_, name, value);
    message.properties = properties_;
  }

  void SetIfMissing(std::string_view name, std::string_view value) {
    if (FindProperty(properties_, name).empty()) Set(name, value);
  }

  Message message;

 private:
  std::string properties_;
};

// The topic that a message was sent to, before any retry.
inline std::string_view OriginalTopic(const Message& message) {
  const std::string_view topic = FindProperty(message.properties, property::kOriginalTopic);
  return topic.empty() ? message.topic : topic;
}

// Where a callback's message was first queued, before any retry.
inline Position OriginalPosition(const Message& message) {
  const std::string_view noted = FindProperty(message.properties, property::kOriginalPosition);
  return Position{ParseNumber<uint64_t>(noted).value_or(Raw(message.position))};
}

inline void NoteOrigin(EditedMessage& copy) {
  copy.SetIfMissing(property::kOriginalPosition, std::to_string(Raw(copy.message.position)));
}

}  // namespace settle::wire
