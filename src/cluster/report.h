#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/roster.h"

namespace settle::cluster {

class Member;

struct MemberReport {
  enum class Role : uint8_t { kLeader, kFollower, kCatchingUp, kSpare, kStandby };

  std::string address;
  Role role{};
  bool in_sync = false;
  bool up = false;
  std::optional<uint64_t> lag_bytes;  // Known only to its leader.
};

struct GroupReport {
  std::string name;
  Roster roster;
  std::optional<std::string> leader;
  bool writable = false;
  std::vector<MemberReport> members;
};

// Each replica group, for people. `asked` may be null; if it leads, it knows more than etcd does.
std::vector<GroupReport> ReportOn(const View& view, const Member* asked);

}  // namespace settle::cluster
