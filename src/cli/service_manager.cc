#include "cli/service_manager.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <string_view>
#include <system_error>

#include "base/logging.h"

namespace settle::cli {

// This is all that we need of sd_notify(3), whose protocol is stable.
void TellServiceManagerReady() {
  constexpr std::string_view kReady = "READY=1";
  const char* named = std::getenv("NOTIFY_SOCKET");
  if (named == nullptr || *named == '\0') return;
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t size = std::string_view(named).copy(address.sun_path, sizeof(address.sun_path));
  if (*named == '@') address.sun_path[0] = '\0';

  const int descriptor = ::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (::sendto(descriptor, kReady.data(), kReady.size(), 0, reinterpret_cast<sockaddr*>(&address),
               offsetof(sockaddr_un, sun_path) + size) < 0) {
    LogWarning("cannot tell systemd that the server is ready: {}",
               std::generic_category().message(errno));
  }
  ::close(descriptor);
}

}  // namespace settle::cli
