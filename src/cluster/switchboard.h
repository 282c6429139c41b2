#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>

#include "cluster/member.h"
#include "cluster/peers.h"

namespace settle::cluster {

// Gets each client's connection to the leader: to this member's own front ends, or else through a
// relay. While there is no leader it holds them, for about as long as an election takes.
class Switchboard {
 public:
  struct Hooks {
    // Takes the socket, and returns true, if this member serves.
    std::function<bool(std::unique_ptr<net::Socket>&)> serve;
    net::Accept turn_away;
  };

  // A socket's local port, less `port_offset`, says which protocol it speaks.
  Switchboard(Loop& loop, const Clock& clock, const Member& member, Peers& peers, int port_offset,
              size_t most_connections, Hooks hooks);
  Switchboard(const Switchboard&) = delete;
  Switchboard& operator=(const Switchboard&) = delete;
  ~Switchboard() { pipes_.CloseAll(); }

  void Take(std::unique_ptr<net::Socket> socket);
  // It then looks as if its client had dialled this member.
  void TakeRelayed(const Relayed& relayed, std::unique_ptr<net::Socket> socket);

  void Tick();
  void Sweep();

  [[nodiscard]] size_t sockets() const { return held_.size() + *dialling_ + pipes_.size(); }

 private:
  class Doorstep;
  class Pipe;

  struct Held {
    std::unique_ptr<net::Socket> socket;
    Epoch epoch{};  // Sent on in an older one, it could go round in a circle.
    MonoTime since;
    MonoTime not_before;
  };

  void Hold(std::unique_ptr<net::Socket> socket, Epoch epoch);
  // Returns false if it must wait.
  bool Pass(Held& held);
  void Relay(Held held, const Roster& roster);

  const Clock& clock_;
  const Member& member_;
  Peers& peers_;
  int port_offset_;
  size_t most_held_;
  Hooks hooks_;
  std::list<Held> held_;
  std::shared_ptr<size_t> dialling_ = std::make_shared<size_t>();  // Or shaking hands.
  net::StreamPool pipes_;
  std::multimap<std::string, std::weak_ptr<Pipe>> relays_;  // By the address that they lead to.
};

}  // namespace settle::cluster
