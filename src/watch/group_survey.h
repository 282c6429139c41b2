#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/hash_map.h"
#include "node/diagnosis.h"
#include "node/progress.h"

namespace settle::watch {

struct GroupHealth {
  GroupId id{};
  std::string name;
  int64_t lag = 0;
  Duration wait{};  // Of its oldest unread message.
  std::optional<node::Finding> trouble;
};

// Goes round the groups a few at a time, so that however many there are, no send waits for it.
// A round takes a second, and a second more for every 3,000 queues that groups read.
class GroupSurvey {
 public:
  explicit GroupSurvey(node::Node& node) : node_(node) {}

  void Tick();

  // As of the last whole round. Some may have been deleted since.
  [[nodiscard]] const std::vector<GroupHealth>& groups() const { return last_.groups; }

 private:
  struct Round {
    std::vector<GroupHealth> groups;
    HashMap<std::pair<QueueId, QueueOffset>, WallTime> stored_at;  // Of their oldest unread.
  };

  // A group of the present round, and a message that it has yet to read.
  struct Unread {
    size_t group = 0;
    node::MessagePlace place;
  };

  // Returns how many queues that took. Adds the messages whose times are not known.
  size_t Examine(const broker::Group& group, std::vector<Unread>& unknown);
  void ReadTimes(std::vector<Unread> unknown);
  void Note(const Unread& unread, WallTime stored_at);
  void EndRoundIfDone();

  node::Node& node_;
  Round last_;
  Round present_;
  GroupId examined_{};  // The present round has had all up to this.
  bool reading_ = false;
  MonoTime due_at_;
};

}  // namespace settle::watch
