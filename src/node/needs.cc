#include "node/needs.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "broker/retention.h"
#include "broker/row_keys.h"

namespace settle::node {
namespace {

constexpr Duration kAttemptsKeptFor = 7 * 24h;  // From when their message was queued.

std::vector<store::Needs::KeyRange> ObsoleteRows(const broker::State& state,
                                                 const broker::Rules& rules) {
  const Position forgotten = broker::ForgottenBefore(state, rules);
  std::vector<store::Needs::KeyRange> rows = {
      {broker::SentBackKey({}, {}), broker::SentBackKey(forgotten, {})},
      {broker::OutcomeKey({}), broker::OutcomeKey(forgotten)}};
  for (const broker::Source& source : state.sources.all()) {
    rows.push_back({broker::WriteBackKey(source.id, {}),
                    broker::WriteBackKey(source.id, source.written_back + 1)});
  }
  // Each range runs from one callback's old attempts, over the groups that have been deleted, to
  // the next callback's newest.
  const Position old = std::min(forgotten, state.ages.OlderThan(kAttemptsKeptFor));
  std::string from = broker::FirstAttemptKey({});
  for (const broker::Group& group : state.groups.all()) {
    if (!group.callback) continue;
    rows.push_back({std::exchange(from, broker::AttemptKey(group.id, old, {})),
                    broker::FirstAttemptKey(group.id)});
  }
  rows.push_back({from, broker::FirstAttemptKey(state.groups.next_id())});
  return rows;
}

}  // namespace

store::Needs NeedsOf(const broker::State& state, const broker::Rules& rules, Position as_of) {
  store::Needs needs{.as_of = as_of,
                     .holding_rows = {std::string(broker::kFirstHoldingKey),
                                      std::string(broker::kAfterHoldingKeys)},
                     .hold_in_row = broker::HoldInRow,
                     .obsolete_rows = ObsoleteRows(state, rules)};
  for (const broker::Topic& topic : state.topics.all()) {
    for (int32_t number = 0; const broker::Queue& queue : topic.queues) {
      const QueueId id{topic.id, number++};
      if (queue.begin < queue.end) needs.queues[id] = {id, queue.begin, queue.end};
    }
  }
  return needs;
}

}  // namespace settle::node
