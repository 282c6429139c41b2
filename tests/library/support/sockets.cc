#include "support/sockets.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <random>

namespace settle::test {
namespace {

// attach(descriptor, address, size) is as bind() and connect() are.
template <typename Attach>
int OpenSocket(uint16_t port, Attach attach) {
  const int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes));
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (attach(socket, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) {
    return socket;
  }
  ::close(socket);
  return -1;
}

}  // namespace

int ListenOn(uint16_t port) {
  const int socket = OpenSocket(port, ::bind);
  if (socket >= 0) ::listen(socket, SOMAXCONN);
  return socket;
}

int ConnectTo(uint16_t port) { return OpenSocket(port, ::connect); }

bool IsFree(uint16_t port) { return ::close(OpenSocket(port, ::bind)) == 0; }

uint16_t FreePort() {
  std::random_device random;
  while (true) {
    const auto port = std::uniform_int_distribution<uint16_t>(20000, 31000)(random);
    if (IsFree(port)) return port;
  }
}

}  // namespace settle::test
