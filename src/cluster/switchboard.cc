#include "cluster/switchboard.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "cluster/frames.h"
#include "net/wrapped_socket.h"

namespace settle::cluster {
namespace {

constexpr Duration kLongestHold = 5s;
constexpr Duration kPauseAfterRefusal = 100ms;

class RelayedSocket final : public net::WrappedSocket {
 public:
  RelayedSocket(std::unique_ptr<Socket> socket, const Relayed& relayed, int port_offset)
      : WrappedSocket(std::move(socket)),
        local_(inner->local().WithPort(static_cast<uint16_t>(relayed.port + port_offset))),
        peer_(Address::Parse(relayed.client_ip, relayed.client_port).value_or(Address())),
        encrypted_(relayed.encrypted) {}

  [[nodiscard]] Address local() const override { return local_; }
  [[nodiscard]] Address peer() const override { return peer_; }
  [[nodiscard]] bool encrypted() const override { return encrypted_; }

 private:
  Address local_;
  Address peer_;
  bool encrypted_;
};

}  // namespace

// One end of a relay. What it reads, the other writes.
class Switchboard::Pipe final : public net::Stream {
 public:
  using Stream::Stream;

  std::weak_ptr<Pipe> other;
  std::optional<Relayed> preface;  // Whether a client speaks TLS is known only once it has spoken.

 private:
  Progress Consume(std::string_view input) override {
    if (const std::shared_ptr<Pipe> to = other.lock()) {
      if (preface) {
        preface->encrypted = encrypted();
        AppendFrame(to->Output(), *preface);
        preface.reset();
      }
      to->Output() += input;
      if (to->backed_up()) Pause();
    }
    return {input.size()};
  }

  void OnDrained() override {
    if (const std::shared_ptr<Pipe> from = other.lock()) from->Resume();
  }

  void OnClosed(const Error& /*why*/) override {
    if (const std::shared_ptr<Pipe> left = other.lock()) left->Finish();
  }
};

// The leader holds each client to its own limits on time.
Switchboard::Switchboard(Loop& loop, const Clock& clock, const Member& member, Peers& peers,
                         int port_offset, size_t most_connections, Hooks hooks)
    : clock_(clock),
      member_(member),
      peers_(peers),
      port_offset_(port_offset),
      most_connections_(most_connections),
      hooks_(std::move(hooks)),
      pipes_(loop, {.streams = most_connections, .first_frame_sweeps = 3600, .idle_sweeps = 3600}) {
}

void Switchboard::TakeRelayed(const Relayed& relayed, std::unique_ptr<net::Socket> socket) {
  Hold(std::make_unique<RelayedSocket>(std::move(socket), relayed, port_offset_), relayed.epoch);
}

void Switchboard::Hold(std::unique_ptr<net::Socket> socket, Epoch epoch) {
  Held held{std::move(socket), epoch, clock_.Mono()};
  if (!Pass(held) && held_.size() < most_connections_) held_.push_back(std::move(held));
}

void Switchboard::Tick() {
  for (Held& held : std::exchange(held_, {})) {
    if (Pass(held)) continue;
    if (clock_.Mono() - held.since < kLongestHold) {
      held_.push_back(std::move(held));
    } else {
      hooks_.turn_away(std::move(held.socket));
    }
  }
}

// A machine that has died closes nothing.
void Switchboard::Sweep() {
  pipes_.Sweep();
  const GroupView* group = member_.own();
  std::erase_if(relays_, [group](const auto& relay) {
    const std::shared_ptr<Pipe> pipe = relay.second.lock();
    const auto is_there = [&relay](const Presence& each) {
      return each.addresses.peer == relay.first;
    };
    if (pipe && group->roster.addresses.peer != relay.first &&
        std::ranges::none_of(group->present, is_there)) {
      pipe->Close({Code::kUnavailable});
    }
    return !pipe;
  });
}

bool Switchboard::Pass(Held& held) {
  if (hooks_.serve(held.socket)) return true;
  const GroupView* group = member_.own();
  if (group == nullptr || clock_.Mono() < held.not_before || dialling_ >= most_connections_)
    return false;
  const Roster& roster = group->roster;
  if (!member_.KnowsLeader() || roster.epoch < held.epoch) return false;
  Relay(std::move(held), roster);
  return true;
}

void Switchboard::Relay(Held held, const Roster& roster) {
  ++dialling_;
  peers_.Connect(
      roster.addresses.peer, [this, waiting = std::make_shared<Held>(std::move(held)),
                              epoch = roster.epoch, to = roster.addresses.peer](auto socket) {
        --dialling_;
        if (!socket) {
          waiting->not_before = clock_.Mono() + kPauseAfterRefusal;
          return held_.push_back(std::move(*waiting));
        }
        const auto client = std::make_shared<Pipe>(pipes_, std::move(waiting->socket));
        const auto leader = std::make_shared<Pipe>(pipes_, std::move(*socket));
        client->other = leader;
        leader->other = client;
        client->preface = {epoch, static_cast<uint16_t>(client->local().port() - port_offset_),
                           client->peer().IpText(), client->peer().port()};
        relays_.emplace(to, leader);
        pipes_.Add(leader);
        pipes_.Add(client);
        // Only the leader can tell. A full pool then drops from the address that has the most.
        client->SetAnonymous(true);
      });
}

}  // namespace settle::cluster
