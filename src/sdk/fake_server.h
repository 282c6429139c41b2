#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <thread>

#include "base/address.h"
#include "net/event_loop.h"
#include "net/socket.h"
#include "net/stream_pool.h"
#include "wire/frame.h"

namespace settle::sdk {

// A scripted server on a loopback port and a thread of its own.
class FakeServer {
 public:
  // Runs on the server's thread, for each frame received.
  using Script = std::function<void(net::Stream& client, const wire::Frame& request)>;

  explicit FakeServer(Script script);
  ~FakeServer();

  [[nodiscard]] const Address& address() const { return address_; }

 private:
  Script script_;
  net::EventLoop loop_;
  net::StreamPool pool_{loop_, {}};
  std::unique_ptr<net::Listener> listener_;
  Address address_;
  std::thread thread_;
};

void Reply(net::Stream& client, int32_t opaque, int32_t result,
           std::initializer_list<wire::Field> fields = {}, std::string_view body = {});

}  // namespace settle::sdk
