#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

// What an operator can set. These types are stored: read base/archive.h before changing one.
namespace settle::broker {

// Settings that only RocketMQ's tools care about, kept to be shown back to them.
using Attributes = std::map<std::string, std::string, std::less<>>;

struct TopicConfig {
  std::string name;
  int32_t read_queues = 0;
  int32_t write_queues = 0;
  bool readable = true;
  bool writable = true;
  bool automatic = false;  // Made on first use, so no one chose its size.

  // How long messages are kept at least, if not Rules::retention.
  std::optional<Duration> retention;
  // Past either of these, the oldest messages go whether or not they have been read.
  std::optional<Duration> max_age;
  std::optional<uint64_t> max_bytes;

  Attributes attributes;
  bool ordered = false;  // Its route names the queues to write, if the registry has them.

  friend bool operator==(const TopicConfig&, const TopicConfig&) = default;
};

struct GroupConfig {
  std::string name;
  int32_t max_retries = 16;
  // The wait before each retry; the last repeats. If empty, delay levels from the third on.
  std::vector<Duration> retry_schedule;
  // Whether those two hold even for a client that states its own.
  bool overrides_clients = false;
  bool enabled = true;
  bool may_broadcast = true;
  bool orderly = false;  // For clients that take their settings from the server.
  Attributes attributes;

  friend bool operator==(const GroupConfig&, const GroupConfig&) = default;
};

}  // namespace settle::broker
