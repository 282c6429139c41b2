#include "node/seeks.h"

#include "base/counted.h"
#include "node/progress.h"

namespace settle::node {
namespace {

Result<Seek> PlanSeek(const Node& node, GroupId id, const QueueOffsets& targets) {
  Seek seek;
  for (const auto& [queue, target] : targets) {
    SETTLE_ASSIGN(const Seat seat, FindAgain(node.ledger.state(), id, queue));
    QueueSeek& move = seek.queues.emplace_back(QueueSeek{.queue = queue, .to = target});
    if (seat.group.broadcast) continue;
    move.from = std::max(node.offsets.Find(seat.group, queue).value_or(0),
                         seat.topic.queues[queue.number].begin);
    (target < *move.from ? seek.repeated : seek.skipped) += std::abs(target - *move.from);
  }
  return seek;
}

Result<Seek> CarryOutSeek(const broker::Decision& decision, Node& node, GroupId id,
                          const QueueOffsets& targets, const broker::Signature& by) {
  SETTLE_TRY(broker::CheckSignature(by));
  SETTLE_ASSIGN(Seek seek, PlanSeek(node, id, targets));
  const broker::Group& group = decision.state.groups.At(id);
  const std::string& topic = decision.state.topics.At(targets.begin()->first.topic).config.name;
  SETTLE_TRY(group.broadcast ? node.moves.TellBroadcasters(group.config.name, topic, targets)
                             : node.offsets.Impose(decision, group, targets));
  broker::Audit(decision, by, broker::Action::kSeek, group.config.name,
                group.broadcast ? fmt::format("topic '{}'", topic)
                                : fmt::format("topic '{}': {} to repeat, and {} skipped", topic,
                                              Counted(seek.repeated, "message"), seek.skipped));
  return seek;
}

Result<QueueOffsets> CarryOutReset(const broker::Decision& decision, Node& node, GroupId id,
                                   QueueOffsets targets, bool may_skip,
                                   const broker::Signature& by) {
  QueueOffsets moves;
  for (auto& [queue, target] : targets) {
    SETTLE_ASSIGN(const Seat seat, FindAgain(decision.state, id, queue));
    const std::optional<QueueOffset> reached = node.offsets.Find(seat.group, queue);
    if (!may_skip && reached && *reached < target) {
      target = *reached;
    } else {
      moves.emplace(queue, target);
    }
  }
  if (!moves.empty()) SETTLE_TRY(CarryOutSeek(decision, node, id, moves, by));
  return targets;
}

}  // namespace

void SeekGroup(Node& node, const broker::Group& group, const broker::Topic& topic, WallTime time,
               std::optional<broker::Signature> by, std::function<void(const Result<Seek>&)> done) {
  std::vector<store::QueueRange> ranges = RangesOf(node.ledger, topic);
  ranges.resize(topic.config.read_queues);
  // A place in a topic that it does not read would only keep that topic's messages for ever.
  if (ranges.empty() || !(group.readings.empty() || group.readings.contains(topic.id))) {
    return done(Fail(Code::kConflict, "group '{}' does not read topic '{}'", group.config.name,
                     topic.config.name));
  }
  FindOffsetsAt(node.ledger, std::move(ranges), time,
                [&node, id = group.id, by = std::move(by),
                 done = std::move(done)](const Result<QueueOffsets>& targets) {
                  if (!targets) return done(Fail(targets.error()));
                  if (!by) return done(PlanSeek(node, id, *targets));
                  node.ledger.DecideWhenRoom([=, &node](const broker::Decision& decision) {
                    done(CarryOutSeek(decision, node, id, *targets, *by));
                  });
                });
}

void ResetGroup(Node& node, GroupId group, QueueOffsets targets, bool may_skip,
                broker::Signature by, OnQueueOffsets done) {
  node.ledger.DecideWhenRoom([&node, group, targets = std::move(targets), may_skip,
                              by = std::move(by),
                              done = std::move(done)](const broker::Decision& decision) {
    done(CarryOutReset(decision, node, group, targets, may_skip, by));
  });
}

}  // namespace settle::node
