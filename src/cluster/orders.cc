#include "cluster/orders.h"

#include <algorithm>

#include "base/archive.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/times.h"

namespace settle::cluster {
namespace {

constexpr uint32_t kMostReplicas = 9;
constexpr size_t kMostRemembered = 64;

Status CheckSizes(uint32_t replicas, uint32_t minimum) {
  if (replicas >= 2 && replicas <= kMostReplicas && minimum >= 1 && minimum <= replicas) return {};
  return Fail(Code::kInvalid,
              "there must be 2 to {} replicas, and a minimum from 1 up to that number",
              kMostReplicas);
}

const Presence* FindAt(const GroupView& group, std::string_view address) {
  const auto found = std::ranges::find_if(
      group.present, [address](const Presence& each) { return each.addresses.peer == address; });
  return found != group.present.end() ? &*found : nullptr;
}

tl::unexpected<Error> NoMemberAt(std::string_view address) {
  return Fail(Code::kNotFound, "no member is running at {}; `settle cluster status` lists them",
              Quoted(address));
}

}  // namespace

Result<Transaction> Init(const View& view, std::string_view group, const Roster& sizes) {
  SETTLE_TRY(CheckSizes(sizes.replicas, sizes.minimum));
  if (view.groups.contains(group)) {
    return Fail(Code::kConflict, "replica group {} has been founded already", Quoted(group));
  }
  Transaction founding{.expected = {{RosterKey(group)}},
                       .writes = {{RosterKey(group), Encode(sizes.Next())}}};
  if (!view.charter) {
    founding.expected.push_back({std::string(kCharterKey)});
    founding.writes.push_back({std::string(kCharterKey),
                               Encode(Charter{RandomToken() + RandomToken(), std::string(group)})});
  }
  return founding;
}

Result<Roster> Resize(const GroupView& group, uint32_t replicas, uint32_t minimum) {
  SETTLE_TRY(CheckSizes(replicas, minimum));
  Roster next = group.roster.Next();
  next.replicas = replicas;
  next.minimum = minimum;
  return next;
}

Result<Roster> Remove(const GroupView& group, std::string_view address) {
  Roster next = group.roster.Next();
  if (const Presence* running = FindAt(group, address)) next.removed.push_back(running->id);
  for (const auto& [id, at] : next.in_sync) {
    if (at == address && !next.IsRemoved(id)) next.removed.push_back(id);
  }
  if (next.removed == group.roster.removed) return NoMemberAt(address);
  const auto stays = [&next](const Presence& each) {
    return !each.standby && !next.IsRemoved(each.id);
  };
  if (std::ranges::count_if(group.present, stays) < next.minimum) {
    return Fail(Code::kConflict,
                "that would leave fewer than {} members running: start another first, or lower the "
                "minimum with `settle cluster resize`",
                next.minimum);
  }
  while (next.removed.size() > kMostRemembered) next.removed.erase(next.removed.begin());
  return next;
}

Result<Roster> Promote(const GroupView& group, std::string_view address, uint64_t lineage) {
  const Presence* chosen = FindAt(group, address);
  if (chosen == nullptr) return NoMemberAt(address);
  if (const Presence* leader = group.FindLeader()) {
    return Fail(Code::kConflict, "the group has a leader, at {}", leader->addresses.peer);
  }
  if (!chosen->open || !chosen->holding || chosen->holding->tip.end == Position{}) {
    return Fail(Code::kConflict,
                "{} still hears a leader, or its log is empty, damaged or not yet open", address);
  }
  if (group.roster.log_id.value_or(chosen->holding->log_id) != chosen->holding->log_id) {
    return Fail(Code::kConflict, "{} does not hold this group's log", address);
  }
  Roster next = group.roster.Next();
  next.lineage = lineage;
  next.log_id = chosen->holding->log_id;
  next.epoch = std::max(next.epoch, chosen->holding->tip.epoch);
  next.leader.reset();
  next.in_sync = {{chosen->id, chosen->addresses.peer}};
  std::erase(next.removed, chosen->id);
  next.promoted = true;
  return next;
}

std::string DescribeLoss(const GroupView& group, std::string_view address) {
  const Presence& chosen = *FindAt(group, address);
  const Holding& holding = chosen.holding.value();
  std::string text;
  if (group.roster.in_sync.contains(chosen.id)) {
    text = fmt::format(
        "{} is in the in-sync set, so nothing acknowledged is lost unless its disk has lost it.",
        address);
  } else if (holding.heard_at) {
    text = fmt::format(
        "{} is not in the in-sync set. It last heard from a leader at {}, and lacked {} bytes of "
        "the "
        "log then. Those, and all that was acknowledged since, WILL BE LOST.",
        address, TimeText(*holding.heard_at), holding.behind_bytes);
  } else {
    text = fmt::format(
        "{} is not in the in-sync set, and has heard from no leader since it started. All that was "
        "acknowledged after position {} of the log WILL BE LOST.",
        address, Raw(holding.tip.end));
  }
  for (const Presence& other : group.present) {
    if (other.holding && other.holding->log_id == holding.log_id &&
        other.holding->tip > holding.tip) {
      text += fmt::format(" {} has more.", other.addresses.peer);
    }
  }
  return text +
         " Make sure that the old leader is stopped: one that cannot reach etcd may still be "
         "serving.";
}

}  // namespace settle::cluster
