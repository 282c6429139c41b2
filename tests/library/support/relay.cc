#include "support/relay.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "support/sockets.h"

namespace settle::test {

Relay::Relay(uint16_t server_port) : server_port_(server_port) {
  while (listener_ < 0) listener_ = ListenOn(port_ = FreePort());
  thread_ = std::jthread([this](const std::stop_token& stop) { Serve(stop); });
}

Relay::~Relay() {
  thread_ = {};
  ::close(listener_);
}

void Relay::Serve(const std::stop_token& stop) {
  std::vector<Link> links;
  while (!stop.stop_requested() || !links.empty()) {
    std::vector<pollfd> watched{{listener_, POLLIN}};
    for (const Link& link : links) {
      watched.insert(watched.end(), {{link.client, POLLIN}, {link.server, POLLIN}});
    }
    ::poll(watched.data(), watched.size(), 20);
    if (watched[0].revents != 0) {
      links.push_back(
          {::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC), ConnectTo(server_port_)});
    }
    std::erase_if(links, [&](Link& link) {
      if (!stop.stop_requested() && Forward(link, link.client) && Forward(link, link.server)) {
        return false;
      }
      ::close(link.client);
      ::close(link.server);
      return true;
    });
  }
}

// Returns whether the link stays open.
bool Relay::Forward(Link& link, int from) {
  if (link.damaged && !cut_) return false;
  std::array<char, 65536> bytes;
  const ssize_t size = ::recv(from, bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (size <= 0) return size < 0 && errno == EAGAIN;
  if (refusing_) return false;
  if (cut_) link.damaged = true;
  if (link.damaged) return true;
  if (from == link.server && replies_until_loss_ >= 0) {
    if (replies_until_loss_-- == 0) return false;
  }
  return ::send(from == link.client ? link.server : link.client, bytes.data(), size,
                MSG_NOSIGNAL) == size;
}

}  // namespace settle::test
