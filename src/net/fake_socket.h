#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "base/tasks.h"
#include "net/socket.h"

namespace settle::net {

// The far end of a Socket that has no network behind it.
class FakePeer {
 public:
  explicit FakePeer(Loop& loop, const Address& local = {}, const Address& peer = {});

  // The near end, which may outlive this one. Call it once.
  std::unique_ptr<Socket> Connect();

  void Send(std::string_view bytes);
  // The socket fails once it has read what was sent.
  void HangUp();

  // Takes what the socket has written, which makes room for more.
  std::string Receive();
  // How much may be written ahead of Receive(). There is no limit at first.
  void SetWindow(size_t bytes);

  // Whether the near end still exists.
  [[nodiscard]] bool connected() const;
  // Whether it has called EndOutput().
  [[nodiscard]] bool output_ended() const;
  // How much of what was sent the socket has yet to read.
  [[nodiscard]] size_t unread() const;
  // How many writes moved any bytes.
  [[nodiscard]] int writes() const;

 private:
  struct Link;
  class NearEnd;
  std::shared_ptr<Link> link_;
};

}  // namespace settle::net
