#include "cluster/report.h"

#include <algorithm>

#include "cluster/member.h"

namespace settle::cluster {
namespace {

MemberReport::Role RoleOutsideSet(const Roster& roster, const Presence& member) {
  using enum MemberReport::Role;
  if (member.standby) return kStandby;
  return roster.in_sync.size() < roster.replicas ? kCatchingUp : kSpare;
}

GroupReport ReportOnGroup(const std::string& name, const GroupView& group, const Leader* leader) {
  using enum MemberReport::Role;
  const Roster& roster = group.roster;
  GroupReport report{name, roster};
  if (leader != nullptr || group.FindLeader() != nullptr) report.leader = roster.addresses.peer;
  const auto lag_of = [leader](MemberId id) {
    return leader != nullptr ? leader->LagOf(id) : std::nullopt;
  };

  for (const auto& [id, address] : roster.in_sync) {
    const bool leads = report.leader && roster.leader.value().member == id;
    const bool up =
        leads || (leader != nullptr ? lag_of(id).has_value() : group.Find(id) != nullptr);
    report.members.push_back(
        {address, leads ? kLeader : kFollower, true, up, leads ? 0 : lag_of(id)});
  }
  const size_t up = std::ranges::count(report.members, true, &MemberReport::up);
  report.writable = leader != nullptr ? !leader->refusal() : report.leader && up >= roster.minimum;
  for (const Presence& member : group.present) {
    if (roster.in_sync.contains(member.id) || roster.IsRemoved(member.id)) continue;
    report.members.push_back(
        {member.addresses.peer, RoleOutsideSet(roster, member), false, true, lag_of(member.id)});
  }
  std::ranges::stable_sort(report.members, {}, &MemberReport::address);
  return report;
}

}  // namespace

std::vector<GroupReport> ReportOn(const View& view, const Member* asked) {
  std::vector<GroupReport> reports;
  for (const auto& [name, group] : view.groups) {
    const bool own = asked != nullptr && asked->group() == name;
    reports.push_back(ReportOnGroup(name, group, own ? asked->leader() : nullptr));
  }
  return reports;
}

}  // namespace settle::cluster
