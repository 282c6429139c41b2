#include "node/sessions.h"

#include <algorithm>

#include "base/text.h"
#include "broker/groups.h"
#include "broker/names.h"
#include "node/division.h"

namespace settle::node {
namespace {

Member MakeMember(Peer& peer, const std::string& client_id,
                  const wire::Heartbeat::Consumer& consumer) {
  Member member{.peer = &peer,
                .client_id = client_id,
                .broadcast = consumer.broadcast,
                .type = consumer.type,
                .start_policy = consumer.start_policy};
  for (const wire::Subscription& wanted : consumer.subscriptions) {
    member.interests.insert_or_assign(
        wanted.topic, Interest{wanted, broker::CompileFilter(wanted.language, wanted.expression)});
  }
  return member;
}

bool HaveSameTopics(const Member& left, const Member& right) {
  return std::ranges::equal(std::views::keys(left.interests), std::views::keys(right.interests));
}

}  // namespace

size_t Footprint(const wire::Heartbeat& heartbeat) {
  size_t bytes = 0;
  for (const std::string& group : heartbeat.producer_groups)
    bytes += 2 * (sizeof(std::string) + group.size());
  for (const wire::Heartbeat::Consumer& consumer : heartbeat.consumers) {
    bytes += sizeof(Member) + 2 * consumer.group.size() + heartbeat.client_id.size() +
             consumer.type.size() + consumer.start_policy.size();
    for (const wire::Subscription& wanted : consumer.subscriptions) {
      bytes += sizeof(Interest) + 2 * wanted.topic.size() + wanted.language.size() +
               broker::FilterFootprint(wanted.expression);
    }
  }
  return bytes;
}

Status Sessions::OnHeartbeat(Peer& peer, const wire::Heartbeat& heartbeat) {
  if (!sessions_.contains(&peer)) EndGhostsOf(peer, heartbeat);
  Session& session = sessions_[&peer];
  session.heard_at = ledger_.clock().Mono();

  Status outcome;
  auto left = session.groups;
  for (const wire::Heartbeat::Consumer& consumer : heartbeat.consumers) {
    if (const Status enrolled = Enrol(consumer); !enrolled) {
      outcome = enrolled;
      continue;
    }
    left.erase(consumer.group);
    session.groups.insert(consumer.group);
    Join(peer, heartbeat.client_id, consumer);
  }
  for (const std::string& group : left) Leave(peer, group);
  return outcome;
}

// A client that has dialled a new leader keeps its old connection open, and that may be relayed
// here too. Taken for a twin, it would be given a share of the queues that no one reads. A true
// twin goes on sending heartbeats, and so joins again.
void Sessions::EndGhostsOf(const Peer& peer, const wire::Heartbeat& heartbeat) {
  std::vector<const Peer*> ghosts;
  for (const wire::Heartbeat::Consumer& consumer : heartbeat.consumers) {
    for (const Member& member : MembersOf(consumer.group)) {
      if (member.peer == &peer || member.client_id != heartbeat.client_id) continue;
      const Peer::Description other = member.peer->Describe();
      if (other.relayed && other.address.ip() == peer.Describe().address.ip()) {
        ghosts.push_back(member.peer);
      }
    }
  }
  for (const Peer* ghost : ghosts) {
    for (const std::string& group : std::set(sessions_.at(ghost).groups)) Leave(*ghost, group);
  }
}

// What the disk has no room for now is logged at the group's first pull, or its next heartbeat.
Status Sessions::Enrol(const wire::Heartbeat::Consumer& consumer) {
  SETTLE_TRY(broker::CheckGroupName(consumer.group));
  const Result<const broker::Group*> group = ledger_.Decide(
      [&](const broker::Decision& decision) { return broker::UseGroup(decision, consumer.group); });
  if (!group) return ledger_.HasRoom() ? Fail(group.error()) : Status();
  for (const wire::Subscription& subscription : consumer.subscriptions) {
    // A consumer may start before one of its topics exists. Its pulls get the reason.
    std::ignore = ledger_.Decide([&](const broker::Decision& decision) {
      return broker::Subscribe(decision, **group, subscription, consumer);
    });
  }
  return {};
}

void Sessions::Join(Peer& peer, const std::string& client_id,
                    const wire::Heartbeat::Consumer& consumer) {
  Member member = MakeMember(peer, client_id, consumer);
  std::vector<Member>& members = groups_[consumer.group];
  const auto alike = std::ranges::find_if(
      members, [&member](const Member& other) { return HaveSameTopics(other, member); });
  member.faction = alike != members.end() ? alike->faction : ++last_faction_;
  const auto found = std::ranges::find(members, &peer, &Member::peer);
  Member& known = found == members.end() ? members.emplace_back() : *found;
  const bool news = known.faction != member.faction || known.client_id != member.client_id;
  member.divides = known.divides;
  member.was_locked_out = known.was_locked_out;
  known = std::move(member);
  ReportConflicts(consumer.group, known);
  if (!news) return;
  NoteFactions(consumer.group);
  NotifyMembers(consumer.group);
}

void Sessions::ReportConflicts(const std::string& group, const Member& member) {
  const std::span<const Member> members = MembersOf(group);
  if (member.broadcast) return;
  if (std::ranges::count(members, member.client_id, &Member::client_id) > 1) {
    conflicts_.Report(Conflicts::Kind::kSharedClientId, group,
                      fmt::format("several members have the client id {}, and are told apart by "
                                  "connection; give each its own instance name",
                                  Quoted(member.client_id)));
  }
  const auto other = std::ranges::find_if(
      members, [&member](const Member& each) { return AreAtOdds(each, member); });
  if (other != members.end()) {
    conflicts_.Report(Conflicts::Kind::kDifferentTopics, group,
                      fmt::format("members {} and {} subscribe to different topics, so each topic "
                                  "is divided only among members that agree",
                                  Quoted(member.client_id), Quoted(other->client_id)));
  }
}

void Sessions::NoteFactions(const std::string& group) {
  const std::span<const Member> members = MembersOf(group);
  if (std::ranges::adjacent_find(members, std::not_equal_to(), &Member::faction) != members.end() ||
      std::ranges::any_of(members, &Member::was_locked_out)) {
    split_.insert(group);
  } else {
    split_.erase(group);
  }
}

void Sessions::NoteDividing(const Peer& peer, std::string_view group) {
  if (Member* member = FindToChange(peer, group)) member->divides = true;
}

void Sessions::NoteLockedOut(const Peer& peer, std::string_view group) {
  if (Member* member = FindToChange(peer, group)) member->was_locked_out = true;
}

Member* Sessions::FindToChange(const Peer& peer, std::string_view group) {
  return const_cast<Member*>(FindMember(peer, group));
}

void Sessions::Leave(const Peer& peer, std::string_view group) {
  const std::string name(group);
  Session* session = FindIn(sessions_, &peer);
  if (session == nullptr || session->groups.erase(name) == 0) return;
  std::vector<Member>& members = groups_.at(name);
  members.erase(std::ranges::find(members, &peer, &Member::peer));
  if (members.empty()) groups_.erase(name);
  NoteFactions(name);
  NotifyMembers(name);
}

void Sessions::Disconnect(const Peer& peer) {
  Session* session = FindIn(sessions_, &peer);
  if (session == nullptr) return;
  for (const std::string& group : session->groups) dropped_at_[group] = ledger_.clock().Mono();
  while (!session->groups.empty()) Leave(peer, *session->groups.begin());
  sessions_.erase(&peer);
}

void Sessions::Tick() {
  const MonoTime now = ledger_.clock().Mono();
  if (now - swept_at_ < 1s) return;
  swept_at_ = now;
  erase_if(dropped_at_, [now](const auto& entry) { return now - entry.second >= kExpiry; });
  for (auto next = sessions_.begin(); next != sessions_.end();) {
    const auto& [peer, session] = *next++;
    if (now - session.heard_at > kExpiry) Disconnect(*peer);
  }
}

std::span<const Member> Sessions::MembersOf(std::string_view group) const {
  const std::vector<Member>* members = FindIn(groups_, group);
  return members != nullptr ? *members : std::span<const Member>();
}

const Member* Sessions::FindMember(const Peer& peer, std::string_view group) const {
  const std::span<const Member> members = MembersOf(group);
  const auto found = std::ranges::find(members, &peer, &Member::peer);
  return found != members.end() ? &*found : nullptr;
}

broker::IsOnline Sessions::OnlineTest() const {
  return [this](const broker::Group& group) {
    const std::string& name = group.config.name;
    return ledger_.clock().Mono() - started_at_ < kExpiry || dropped_at_.contains(name) ||
           !MembersOf(name).empty();
  };
}

void Sessions::NotifyMembers(std::string_view group) const {
  for (const Member& member : MembersOf(group)) member.peer->NotifyMembersChanged(group);
}

}  // namespace settle::node
