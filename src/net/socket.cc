#include "net/socket.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fcntl.h>
#include <sys/resource.h>

#include <array>
#include <system_error>
#include <utility>

namespace settle::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// Naming the executor's type spares every wait a trip through a type-erased one.
using Executor = asio::io_context::executor_type;
using AsioSocket = asio::basic_stream_socket<tcp, Executor>;
using AsioAcceptor = asio::basic_socket_acceptor<tcp, Executor>;

tcp::endpoint ToEndpoint(const Address& address) {
  return {asio::ip::make_address(address.IpText()), address.port()};
}

Address ToAddress(const tcp::endpoint& endpoint) {
  const auto from = [&endpoint](const auto& bytes) {
    return Address({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, endpoint.port());
  };
  const asio::ip::address ip = endpoint.address();
  return ip.is_v4() ? from(ip.to_v4().to_bytes()) : from(ip.to_v6().to_bytes());
}

// Asio may call a handler that was already queued when its object was destroyed.
class Lifetime {
 public:
  template <typename Handler>
  auto Guard(Handler handler) const {
    return [alive = std::weak_ptr(token_), handler = std::move(handler)](auto... args) {
      if (!alive.expired()) handler(std::move(args)...);
    };
  }

 private:
  std::shared_ptr<bool> token_ = std::make_shared<bool>();
};

class TcpSocket final : public Socket {
 public:
  explicit TcpSocket(AsioSocket socket) : socket_(std::move(socket)) {
    error_code ignored;  // These fail only if the peer has gone, which the first read reports.
    socket_.non_blocking(true, ignored);
    socket_.set_option(tcp::no_delay(true), ignored);
    // A program that we start would keep the connection open after we had gone.
    ::fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
    local_ = ToAddress(socket_.local_endpoint(ignored));
    peer_ = ToAddress(socket_.remote_endpoint(ignored));
  }

  Result<size_t> Read(std::span<char> into) override {
    error_code error;
    const size_t read = socket_.read_some(asio::buffer(into.data(), into.size()), error);
    return Outcome(read, error);
  }

  Result<size_t> Write(std::string_view bytes) override {
    error_code error;
    const size_t written = socket_.write_some(asio::buffer(bytes), error);
    return Outcome(written, error);
  }

  void EndOutput() override {
    error_code ignored;  // If the peer has gone, the next read says so.
    socket_.shutdown(AsioSocket::shutdown_send, ignored);
  }

  void WhenReadable(Task task) override { Wait(AsioSocket::wait_read, std::move(task)); }
  void WhenWritable(Task task) override { Wait(AsioSocket::wait_write, std::move(task)); }

  [[nodiscard]] Address local() const override { return local_; }
  [[nodiscard]] Address peer() const override { return peer_; }

 private:
  static Result<size_t> Outcome(size_t moved, error_code error) {
    if (!error || error == asio::error::would_block) return moved;
    if (error == asio::error::eof) return Fail(Code::kUnavailable, "closed by the other end");
    return Fail(Code::kUnavailable, "{}", error.message());
  }

  void Wait(AsioSocket::wait_type kind, Task task) {
    socket_.async_wait(kind, lifetime_.Guard([task = std::move(task)](error_code) { task(); }));
  }

  AsioSocket socket_;
  Address local_;
  Address peer_;
  Lifetime lifetime_;
};

class TcpListener final : public Listener {
 public:
  TcpListener(AsioAcceptor acceptor, Accept accept)
      : acceptor_(std::move(acceptor)),
        pause_(acceptor_.get_executor()),
        accept_(std::move(accept)) {
    AcceptNext();
  }

  [[nodiscard]] Address address() const override { return ToAddress(acceptor_.local_endpoint()); }

 private:
  void AcceptNext() {
    acceptor_.async_accept(lifetime_.Guard([this](error_code error, AsioSocket socket) {
      if (error) {  // Out of descriptors or memory: trying again at once would spin.
        pause_.expires_after(50ms);
        pause_.async_wait(lifetime_.Guard([this](error_code) { AcceptNext(); }));
        return;
      }
      AcceptNext();
      accept_(std::make_unique<TcpSocket>(std::move(socket)));
    }));
  }

  AsioAcceptor acceptor_;
  asio::steady_timer pause_;
  Accept accept_;
  Lifetime lifetime_;
};

}  // namespace

Result<std::unique_ptr<Listener>> Listen(EventLoop& loop, const Address& address, Accept accept) {
  try {
    AsioAcceptor acceptor(loop.context().get_executor(), ToEndpoint(address));
    return std::make_unique<TcpListener>(std::move(acceptor), std::move(accept));
  } catch (const boost::system::system_error& error) {
    const bool taken = error.code() == asio::error::address_in_use;
    return Fail(taken ? Code::kConflict : Code::kIo, "cannot listen on {}: {}", address.ToString(),
                error.code().message());
  }
}

void Connect(EventLoop& loop, const Address& address, Duration timeout,
             std::function<void(Result<std::unique_ptr<Socket>>)> done) {
  struct Attempt {
    AsioSocket socket;
    asio::steady_timer deadline;
  };
  auto attempt = std::make_shared<Attempt>(
      Attempt{AsioSocket(loop.context()), asio::steady_timer(loop.context(), timeout)});
  attempt->deadline.async_wait([attempt](error_code cancelled) {
    if (error_code ignored; !cancelled) attempt->socket.cancel(ignored);
  });
  attempt->socket.async_connect(ToEndpoint(address),
                                [attempt, address, done = std::move(done)](error_code error) {
                                  attempt->deadline.cancel();
                                  if (error == asio::error::operation_aborted)
                                    error = asio::error::timed_out;
                                  if (error) {
                                    done(Fail(Code::kUnavailable, "cannot connect to {}: {}",
                                              address.ToString(), error.message()));
                                  } else {
                                    done(std::make_unique<TcpSocket>(std::move(attempt->socket)));
                                  }
                                });
}

Result<SocketPair> ConnectPair(EventLoop& loop) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return Fail(Code::kIo, "cannot make a socket pair: {}", std::system_category().message(errno));
  }
  // Asio only reads and writes it, which is the same for any stream.
  AsioSocket near(loop.context());
  if (error_code error; near.assign(tcp::v4(), ends[0], error)) {
    for (const int end : ends) ::close(end);
    return Fail(Code::kIo, "cannot watch a socket pair: {}", error.message());
  }
  return SocketPair{std::make_unique<TcpSocket>(std::move(near)), ends[1]};
}

size_t RaiseDescriptorLimit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max};
  return ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace settle::net
