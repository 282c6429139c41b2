#include "cluster/peers.h"

#include <span>
#include <string_view>
#include <utility>
#include <variant>

#include "base/logging.h"
#include "cluster/frames.h"
#include "cluster/timing.h"

namespace settle::cluster {

using Side = net::SharedKeyTls::Side;

class Peers::Connection final : public net::Stream {
 public:
  // One that this member has accepted has no listener, until its first message shows what it is.
  Connection(Peers& peers, std::unique_ptr<net::Socket> socket, Link::Listener* own_listener)
      : Stream(peers.streams_, std::move(socket)),
        listener(own_listener),
        peers_(peers),
        known_(own_listener != nullptr) {}

  Link::Listener* listener;

 private:
  Progress Consume(std::string_view input) override;
  void OnClosed(const Error& why) override {
    if (why.code != Code::kUnavailable)
      LogWarning("hung up on {}, at the members' port: {}", peer().ToString(), why.message);
    if (listener != nullptr) listener->OnClosed(why);
  }

  Peers& peers_;
  bool known_;
};

class Peers::TcpLink final : public Link {
 public:
  explicit TcpLink(std::shared_ptr<Connection> accepted) : connection_(std::move(accepted)) {}

  TcpLink(Peers& peers, const std::string& address) {
    peers.Connect(address, [this, &peers, alive = std::weak_ptr(alive_)](auto socket) {
      if (alive.expired()) return;
      if (!socket) return listener_->OnClosed(socket.error());
      connection_ = std::make_shared<Connection>(peers, std::move(*socket), listener_);
      peers.streams_.Add(connection_);
      connection_->Output() = std::move(unsent_);
    });
  }

  TcpLink(const TcpLink&) = delete;
  TcpLink& operator=(const TcpLink&) = delete;
  ~TcpLink() override {
    if (!connection_) return;
    connection_->listener = nullptr;
    connection_->Close({Code::kUnavailable});
  }

  void Listen(Listener& listener) override {
    listener_ = &listener;
    if (connection_) connection_->listener = listener_;
  }

  void Send(const Message& message, std::span<const std::string_view> payload) override {
    AppendFrame(connection_ ? connection_->Output() : unsent_, message, payload);
  }

 private:
  std::shared_ptr<Connection> connection_;
  Listener* listener_ = nullptr;
  std::string unsent_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

net::Stream::Progress Peers::Connection::Consume(std::string_view input) {
  size_t consumed = 0;
  while (open()) {
    const Result<Frame> frame = ReadFrame(input.substr(consumed));
    if (!frame) {
      Close(frame.error());
      break;
    }
    if (!frame->message) return {consumed, frame->size};
    consumed += frame->size;
    if (!std::exchange(known_, true)) {
      if (const auto* relayed = std::get_if<Relayed>(&*frame->message)) {
        peers_.hooks_.on_relayed(*relayed, Release(input.substr(consumed)));
        break;
      }
      peers_.hooks_.on_link(
          std::make_unique<TcpLink>(std::static_pointer_cast<Connection>(shared_from_this())));
    }
    if (listener != nullptr) listener->OnMessage(*frame->message, frame->payload);
  }
  return {consumed};
}

Peers::Peers(net::EventLoop& loop, Hooks hooks)
    : loop_(loop),
      hooks_(std::move(hooks)),
      streams_(loop, {.streams = 320, .buffer_bytes = 512 * kMiB}) {}

void Peers::SetSecret(const std::string& secret) {
  if (std::exchange(secret_, secret) != secret) keys_.emplace_back(secret);
}

void Peers::Accept(std::unique_ptr<net::Socket> socket) {
  if (keys_.empty()) return;
  streams_.Add(std::make_shared<Connection>(
      *this, keys_.back().Wrap(loop_, std::move(socket), Side::kAccepting), nullptr));
}

std::unique_ptr<Link> Peers::Dial(const std::string& address) {
  return std::make_unique<TcpLink>(*this, address);
}

void Peers::Connect(const std::string& address,
                    std::function<void(Result<std::unique_ptr<net::Socket>>)> done) {
  const auto connected = [this,
                          done = std::move(done)](Result<std::unique_ptr<net::Socket>> socket) {
    if (!socket) return done(std::move(socket));
    if (keys_.empty())
      return done(Fail(Code::kUnavailable, "the cluster's secret is not yet known"));
    done(keys_.back().Wrap(loop_, std::move(*socket), Side::kDialling));
  };
  RunThen(
      resolver_, [address] { return HostPort::Parse(address, 0).and_then(Resolve); },
      [this, connected](const Result<Address>& found) {
        found ? net::Connect(loop_, *found, kPatience, connected) : connected(Fail(found.error()));
      });
}

}  // namespace settle::cluster
