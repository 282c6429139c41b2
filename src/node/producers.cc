#include "node/producers.h"

#include <algorithm>

#include "broker/rules.h"
#include "wire/properties.h"

namespace settle::node {

void Producers::OnHeartbeat(Peer& peer, const wire::Heartbeat& heartbeat) {
  Identify(peer, heartbeat.client_id);
  auto left = producers_[&peer].groups;
  for (const std::string& group : heartbeat.producer_groups) left.erase(group);
  for (const std::string& group : left) Leave(peer, group);
  for (const std::string& group : heartbeat.producer_groups) Join(peer, group);
}

void Producers::Identify(Peer& peer, std::string_view client_id) {
  if (client_id.size() > broker::kMaxClientIdBytes) return;
  std::string& known = producers_[&peer].client_id;
  ForgetClient(peer, known);
  clients_[known = client_id] = &peer;
}

void Producers::Join(Peer& peer, std::string_view group) {
  constexpr size_t kMostGroupsEach = 1024;
  auto& groups = producers_[&peer].groups;
  if (group.empty() || group.size() > broker::kMaxClientIdBytes || groups.contains(group) ||
      groups.size() == kMostGroupsEach) {
    return;
  }
  groups_[*groups.emplace(group).first].push_back(&peer);
}

void Producers::Leave(const Peer& peer, std::string_view group) {
  const std::string name(group);
  Producer* producer = FindIn(producers_, &peer);
  if (producer == nullptr || producer->groups.erase(name) == 0) return;
  std::vector<Peer*>& members = groups_.at(name);
  std::erase(members, &peer);
  if (members.empty()) groups_.erase(name);
}

void Producers::Disconnect(const Peer& peer) {
  const auto found = producers_.find(&peer);
  if (found == producers_.end()) return;
  const Producer& producer = found->second;
  while (!producer.groups.empty()) Leave(peer, *producer.groups.begin());
  ForgetClient(peer, producer.client_id);
  producers_.erase(found);
}

bool Producers::Ask(const wire::Message& half, int32_t check_number) {
  auto* members =
      FindIn(groups_, wire::FindProperty(half.properties, wire::property::kProducerGroup));
  if (members == nullptr || half.position >= gate_.committed()) return false;
  // By the check's number, so that one member that never answers cannot use up all the checks.
  const size_t first = half.body_crc + static_cast<size_t>(check_number);
  for (size_t turn = first; turn < first + members->size(); ++turn) {
    if ((*members)[turn % members->size()]->CheckTransaction(half, check_number)) return true;
  }
  return false;
}

Peer* Producers::FindClient(std::string_view client_id) const {
  Peer* const* peer = FindIn(clients_, client_id);
  return peer != nullptr ? *peer : nullptr;
}

void Producers::ForgetClient(const Peer& peer, const std::string& client_id) {
  if (FindClient(client_id) == &peer) clients_.erase(client_id);
}

}  // namespace settle::node
