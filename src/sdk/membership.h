#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sdk/call.h"
#include "wire/heartbeat.h"

// Requests that make a client a member of its groups, and let the members share queues.

namespace settle::sdk {

// Says all that the client does. A broker remembers it for this connection, for two minutes.
struct SendHeartbeat {
  using Reply = void;

  const wire::Heartbeat& heartbeat;

  void Write(Connection& connection, Connection::Done done) const;
  static Status Read(const wire::Frame& reply);
};

// Fails with kBadFilter if the broker cannot apply the filter.
struct CheckFilter {
  using Reply = void;

  std::string_view client_id;
  std::string_view group;
  const wire::Subscription& subscription;

  void Write(Connection& connection, Connection::Done done) const;
  static Status Read(const wire::Frame& reply);
};

// Gives the client ids of the group's members.
struct ListMembers {
  using Reply = std::vector<std::string>;

  std::string_view group;

  void Write(Connection& connection, Connection::Done done) const;
  static Result<Reply> Read(const wire::Frame& reply);
};

// A member's lock on a queue.
struct QueueLock {
  std::string_view client_id;
  std::string_view group;
  std::string_view topic;
  std::string_view broker;
  int32_t queue = 0;
};

// Takes or renews the lock. Gives false if another member has it.
struct LockQueue {
  using Reply = bool;

  QueueLock lock;

  void Write(Connection& connection, Connection::Done done) const;
  static Result<Reply> Read(const wire::Frame& reply);
};

struct UnlockQueue {
  using Reply = void;

  QueueLock lock;

  void Write(Connection& connection, Connection::Done done) const;
  static Status Read(const wire::Frame& reply);
};

}  // namespace settle::sdk
