#pragma once

#include <optional>
#include <string>

#include "base/disk.h"
#include "cluster/roster.h"

namespace settle::cluster {

// The file that makes a data directory a member's. This is stored: see base/archive.h.
struct Identity {
  static constexpr const char* kFile = "member";

  MemberId id{};
  std::string address;
  uint64_t lineage = 0;  // Of the roster under which its log was written. 0 if there is no file.
  bool copying = false;  // The log is an unfinished copy.

  static Result<std::optional<Identity>> Read(Disk& disk);

  // Atomic and durable.
  [[nodiscard]] Status Write(Disk& disk) const;
};

// Fails if it is a member's directory, whose log only its leaders may change.
Status CheckNotMember(Disk& disk);

}  // namespace settle::cluster
