#pragma once

#include "watch/alarms.h"
#include "watch/commit_times.h"
#include "watch/exposition.h"
#include "watch/group_survey.h"
#include "watch/history.h"
#include "watch/telling.h"

namespace settle::watch {

// All that watches one node. Other rooms may add their own sources to `alarms` and `metrics`.
// The node calls back into it, so it must last as long as the node decides or the loop runs the
// node's tasks. Only the loop's thread may use it.
class Watcher {
 public:
  // `alarm_after` is how long a message or an outbox row may wait.
  Watcher(node::Node& node, Duration alarm_after);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  // Call it after each Node::Tick().
  void Tick();

  CommitTimes commits;
  GroupSurvey survey;
  History history;
  Alarms alarms;
  Metrics metrics;

 private:
  node::Ledger& ledger_;
  Teller teller_;
  MonoTime told_at_;
};

}  // namespace settle::watch
