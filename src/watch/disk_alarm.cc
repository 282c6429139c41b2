#include "watch/disk_alarm.h"

#include <algorithm>

#include "base/amounts.h"
#include "broker/names.h"
#include "broker/retention.h"
#include "node/progress.h"
#include "node/releases.h"
#include "store/reserve.h"

namespace settle::watch {
namespace {

// The item with the most of something, and the sum over them all.
template <typename Item>
struct Largest {
  Largest(const broker::Catalog<Item>& catalog, const auto& amount_of) {
    for (const Item& each : catalog.all()) {
      const uint64_t its_amount = amount_of(each);
      total += its_amount;
      if (its_amount > amount) std::tie(item, amount) = std::pair(&each, its_amount);
    }
  }

  const Item* item = nullptr;
  uint64_t amount = 0;
  uint64_t total = 0;
};

void BlameGroup(const std::string& group, uint64_t bytes, Alarm& alarm) {
  alarm.group = group;
  alarm.detail += fmt::format(" Group '{}' holds about {} that is past retention, and unread.",
                              group, SizeText(bytes));
  alarm.cure = fmt::format(
      "Get the group to catch up, or give those messages up with `settle group release '{}'`.",
      group);
}

void BlameTopic(const node::Node& node, const broker::Topic& topic, Alarm& alarm) {
  const std::string& name = topic.config.name;
  const node::Holding holding = node::HoldingOf(topic);
  alarm.topic = name;
  alarm.detail += fmt::format(" Topic '{}' takes the most, {}.", name, SizeText(holding.bytes));
  if (topic.importing) {
    alarm.cure =
        "It is being copied from RocketMQ, and keeps everything until the cut-over: enlarge the "
        "volume, or delete it and leave it behind with --skip.";
    return;
  }
  const broker::State& state = node.ledger.state();
  if (const auto waiting = broker::TopicsAwaitingGroup(state);
      std::ranges::find(waiting, &topic) != waiting.end()) {
    alarm.cure = "It keeps its outbox messages for a group: start a consumer, or add a callback.";
    return;
  }
  alarm.cure = fmt::format(
      "Enlarge the volume, or keep less with `settle topic update '{}' --retention TIME`.", name);

  const Largest laggard(state.groups, [&](const broker::Group& group) {
    int64_t lag = 0;
    if (broker::IsToolGroup(group.config.name) || !node::HasPlaceIn(group, topic.id)) return lag;
    const auto queues = ProgressOf(node.ledger, node.offsets, node.traffic, group, &topic);
    for (const node::QueueProgress& queue : queues) lag += queue.lag;
    return lag;
  });
  if (std::cmp_less(2 * laggard.amount, holding.messages) || laggard.item == nullptr) return;
  alarm.detail += fmt::format(" Group '{}' has yet to read most of it.", laggard.item->config.name);
  alarm.cure += fmt::format(" Then get the group to catch up, or run `settle group release '{}'`.",
                            laggard.item->config.name);
}

}  // namespace

void CheckDisk(node::Node& node, Concerns& out) {
  const Result<DiskSpace> space = node.disk.Space();
  if (!space) return;
  const broker::State& state = node.ledger.state();
  const bool full = node.ledger.store().headroom() != Headroom::kEnough;
  const uint64_t used = space->total_bytes - space->free_bytes;
  const uint64_t reserve = store::FitToVolume(node.ledger.config().store, *space).reserve_bytes;
  // By what Settle takes, not by the volume: a tenth of a large, shared one may be plenty.
  const auto is_low = [&, eased = out.IsRaised("disk")](uint64_t stored) {
    const uint64_t least = reserve + std::max(reserve, stored / 4);
    return full || space->free_bytes < (eased ? least + least / 8 : least);
  };
  if (!is_low(used)) return;
  const Largest topic(state.topics, [](const auto& each) { return node::HoldingOf(each).bytes; });
  if (!is_low(topic.total)) return;

  Alarm alarm{.kind = "disk",
              .critical = full,
              .detail = fmt::format("The disk is {}, with {} free of {}.",
                                    full ? "full, so sends are refused" : "nearly full",
                                    SizeText(space->free_bytes), SizeText(space->total_bytes))};
  const Largest holder(state.groups,
                       [&node](const auto& each) { return BytesHeldBy(node.ledger, each); });
  if (holder.amount > used / 20) {
    BlameGroup(holder.item->config.name, holder.amount, alarm);
  } else if (topic.total > used / 10) {
    BlameTopic(node, *topic.item, alarm);
  } else {
    alarm.detail += fmt::format(" Queued messages take only {}.", SizeText(topic.total));
    alarm.cure =
        "Remove other files from the volume, or enlarge it. Timers and parked entries keep their "
        "messages too, and `settle status` counts them.";
  }
  out.Add(std::move(alarm));
}

}  // namespace settle::watch
