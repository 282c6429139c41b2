#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "cluster/roster.h"
#include "store/log_format.h"
#include "store/log_mark.h"

// What members say to each other. Messages are encoded as in base/archive.h.
namespace settle::cluster {

// Goes up with any change to these messages.
constexpr uint32_t kLinkVersion = 1;

// Follower to leader: first, and again after it has cut or copied its log.
struct Hello {
  uint32_t link_version = kLinkVersion;
  uint32_t log_format = store::kFormatVersion;  // The newest that it reads.
  uint64_t lineage = 0;
  Epoch epoch{};  // That it takes this leader to lead.
  Presence who;
  std::optional<store::LogMark> log;  // None if it needs a whole copy. All of it is synced.
  bool damaged = false;               // It wants a copy, once the leader has checked its own log.
};

// If the follower has more than is shared, it cuts that off and says hello again.
struct Welcome {
  Position shared{};
  Position caught_up{};  // With this much it lacks nothing that has committed.
};

struct Refusal {
  std::string why;
};

// Whole batches follow, without their padding. With none, it is a heartbeat.
struct Shipment {
  Position committed{};
};

// A piece of a backup follows. The first tells the follower to give up what it has.
struct Piece {};

// Follower to leader; also its heartbeat.
struct Ack {
  Position synced{};
  uint64_t pieces = 0;
  bool leaving = false;  // It is about to stop, and so should not be made leader.
};

// The rest of the connection is a client's, which has reached a member that does not lead.
struct Relayed {
  Epoch epoch{};      // In which the sender takes the receiver to lead.
  uint16_t port = 0;  // That the client dialled, without any offset.
  std::string client_ip;
  uint16_t client_port = 0;
  bool encrypted = false;
};

using Message = std::variant<Hello, Welcome, Refusal, Shipment, Piece, Ack, Relayed>;

// A connection between two members. Messages come in order, until it closes. Destroying it closes
// it, and its listener hears no more.
class Link {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    // `payload` is valid only during the call.
    virtual void OnMessage(const Message& message, std::string_view payload) = 0;
    virtual void OnClosed(const Error& why) = 0;
  };

  virtual ~Link() = default;

  // Call it at once.
  virtual void Listen(Listener& listener) = 0;

  // The parts arrive as one payload. It never waits, so the sender must bound what is on its way.
  virtual void Send(const Message& message, std::span<const std::string_view> payload) = 0;
  void Send(const Message& message) { Send(message, {}); }
};

class Network {
 public:
  virtual ~Network() = default;

  // It can be sent on at once. If no connection can be made, it closes.
  virtual std::unique_ptr<Link> Dial(const std::string& address) = 0;
};

}  // namespace settle::cluster
