#include <array>

#include "cluster/member.h"
#include "cluster/report.h"
#include "http/cluster_json.h"
#include "http/handlers.h"

namespace settle::http {
namespace {

json::object ClusterMemberJson(const cluster::MemberReport& member) {
  constexpr std::array kRoles = {"leader", "follower", "catching_up", "spare", "standby"};
  json::object shown{{"address", member.address},
                     {"role", kRoles.at(Raw(member.role))},
                     {"in_sync", member.in_sync},
                     {"up", member.up}};
  if (member.lag_bytes) shown["lag_bytes"] = *member.lag_bytes;
  return shown;
}

json::object ReplicaGroupJson(const cluster::GroupReport& group) {
  const cluster::Roster& roster = group.roster;
  json::object shown{{"name", group.name},
                     {"epoch", Raw(roster.epoch)},
                     {"replicas", roster.replicas},
                     {"minimum", roster.minimum},
                     {"writable", group.writable},
                     {"broker_address", roster.addresses.broker},
                     {"http_address", roster.addresses.http}};
  SetIfAny(shown, "leader", group.leader.value_or(""));
  json::array& members = shown["members"].emplace_array();
  for (const cluster::MemberReport& member : group.members)
    members.push_back(ClusterMemberJson(member));
  return shown;
}

}  // namespace

json::object ClusterJson(const cluster::View& view, const cluster::Member* asked) {
  json::object shown{{"clustered", view.charter.has_value()}};
  if (view.charter) shown["home"] = view.charter->home;
  if (asked != nullptr) {
    shown["group"] = asked->group();
    if (const Status heard = asked->CheckRegistry(); !heard)
      shown["etcd_error"] = heard.error().message;
  }
  json::array& groups = shown["groups"].emplace_array();
  for (const cluster::GroupReport& group : ReportOn(view, asked))
    groups.push_back(ReplicaGroupJson(group));
  return shown;
}

// It does not wait at the gate, which is shut while a member is being missed.
Status HandleShowCluster(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  const cluster::Member* member = call.node().member;
  call.Send(
      {.body = ToText(ClusterJson(member != nullptr ? member->view() : cluster::View(), member))},
      Timing::kAtOnce);
  return {};
}

}  // namespace settle::http
