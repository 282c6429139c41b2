#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace settle::wire {

// What a consumer wants from one topic.
struct Subscription {
  std::string topic;
  std::string language;  // "TAG" or "SQL92".
  std::string expression;
  int64_t version = 0;  // The client raises this whenever it may have changed its mind.

  friend bool operator==(const Subscription&, const Subscription&) = default;
};

constexpr std::string_view kTagLanguage = "TAG";
constexpr std::string_view kSqlLanguage = "SQL92";

// Everything that one client does. Each heartbeat replaces the last.
struct Heartbeat {
  struct Consumer {
    std::string group;
    bool broadcast = false;
    std::vector<Subscription> subscriptions;
    bool by_lease = false;  // As every gRPC consumer reads.
    // Only shown to operators.
    std::string type;
    std::string start_policy;
  };

  std::string client_id;
  std::vector<Consumer> consumers;
  std::vector<std::string> producer_groups;
};

Result<Heartbeat> DecodeHeartbeat(std::string_view body);

// The subscription that a consumer wants checked before it starts.
Result<Subscription> DecodeFilterCheck(std::string_view body);

}  // namespace settle::wire
