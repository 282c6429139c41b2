#pragma once

#include <vector>

#include "broker/configs.h"
#include "messaging.pb.h"

namespace settle::grpc {

// All that Settle has, unless the topic's attribute message.type names one of them.
inline std::vector<v2::MessageType> KindsTakenBy(const broker::TopicConfig& topic) {
  const auto named = topic.attributes.find("message.type");
  v2::MessageType only{};
  if (named != topic.attributes.end() && v2::MessageType_Parse(named->second, &only) &&
      only >= v2::NORMAL && only <= v2::TRANSACTION) {
    return {only};
  }
  return {v2::NORMAL, v2::FIFO, v2::DELAY, v2::TRANSACTION};
}

// One that is several at once is the first of these.
inline v2::MessageType KindOf(bool transactional, bool timed, bool ordered) {
  if (transactional) return v2::TRANSACTION;
  if (timed) return v2::DELAY;
  return ordered ? v2::FIFO : v2::NORMAL;
}

}  // namespace settle::grpc
