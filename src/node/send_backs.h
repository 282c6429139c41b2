#pragma once

#include <functional>

#include "broker/retries.h"
#include "node/fetching.h"
#include "node/offsets.h"

namespace settle::node {

// What a group that reads by offset hands back or cannot take. Each `done` must wait at the gate.
class SendBacks {
 public:
  using Done = std::function<void(const Status&)>;

  SendBacks(Fetcher& fetcher, Offsets& offsets) : fetcher_(fetcher), offsets_(offsets) {}

  // As broker::SendBack().
  void SendBack(GroupId id, Position message, const broker::SendBackRequest& request, Done done);

  // As broker::ParkMisrouted(), for each of these messages of one topic.
  void ParkMisrouted(GroupId id, TopicId topic, std::string messages, Done done);

 private:
  Result<const broker::Group*> Prepare(const broker::Decision& decision, GroupId group);

  Fetcher& fetcher_;
  Offsets& offsets_;
};

}  // namespace settle::node
