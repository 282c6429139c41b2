#include "net/socket.h"

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "base/units.h"

namespace settle::net {
namespace {

// The two ends of a connection over loopback.
class Sockets : public testing::Test {
 protected:
  Sockets() : client(Dial(listener->address()).value()) {
    while (server == nullptr) loop.Run();
  }

  Result<std::unique_ptr<Socket>> Dial(const Address& address) {
    std::optional<Result<std::unique_ptr<Socket>>> outcome;
    Connect(loop, address, 1min, [&](Result<std::unique_ptr<Socket>> socket) {
      outcome = std::move(socket);
      loop.Stop();
    });
    while (!outcome) loop.Run();
    return std::move(*outcome);
  }

  Result<size_t> AwaitAndRead(Socket& socket) {
    socket.WhenReadable([this] { loop.Stop(); });
    loop.Run();
    return socket.Read(buffer);
  }

  EventLoop loop;
  std::unique_ptr<Socket> server;
  std::unique_ptr<Listener> listener =
      Listen(loop, Address::Parse("127.0.0.1", 0).value(), [this](std::unique_ptr<Socket> socket) {
        server = std::move(socket);
        loop.Stop();
      }).value();
  std::unique_ptr<Socket> client;
  std::string buffer = std::string(kMiB, '-');
};

TEST_F(Sockets, KnowBothAddresses) {
  EXPECT_NE(listener->address().port(), 0);
  EXPECT_EQ(client->peer().ToString(), listener->address().ToString());
  EXPECT_EQ(server->local().ToString(), listener->address().ToString());
  EXPECT_EQ(server->peer().ToString(), client->local().ToString());
}

TEST_F(Sockets, CarryBytesAndThenTheEnd) {
  EXPECT_EQ(server->Read(buffer).value(), 0);
  EXPECT_EQ(client->Write("paid").value(), 4);
  client.reset();
  EXPECT_EQ(buffer.substr(0, AwaitAndRead(*server).value()), "paid");

  const Result<size_t> end = AwaitAndRead(*server);
  ASSERT_FALSE(end);
  EXPECT_EQ(end.error().message, "closed by the other end");
}

TEST_F(Sockets, StopWritingUntilThePeerReads) {
  size_t unread = 0;
  while (const size_t written = client->Write(buffer).value()) unread += written;
  while (unread > 0) unread -= AwaitAndRead(*server).value();
  client->WhenWritable([this] { loop.Stop(); });
  loop.Run();
  EXPECT_EQ(client->Write("more").value(), 4);
}

TEST_F(Sockets, CancelTheirWaitsWhenDestroyed) {
  server->WhenReadable([] { ADD_FAILURE() << "read after closing"; });
  server->WhenWritable([] { ADD_FAILURE() << "wrote after closing"; });
  server.reset();
  EXPECT_FALSE(AwaitAndRead(*client));
}

TEST_F(Sockets, NameAPortThatIsTaken) {
  const auto second = Listen(loop, listener->address(), nullptr);
  ASSERT_FALSE(second);
  EXPECT_EQ(second.error().code, Code::kConflict);
  EXPECT_EQ(second.error().message, fmt::format("cannot listen on {}: Address already in use",
                                                listener->address().ToString()));
}

TEST_F(Sockets, NameAnAddressWhereNothingListens) {
  const Address address = client->local();  // Ours, so no other program can be listening there.
  const auto refused = Dial(address);
  ASSERT_FALSE(refused);
  EXPECT_EQ(refused.error().message,
            fmt::format("cannot connect to {}: Connection refused", address.ToString()));
}

}  // namespace
}  // namespace settle::net
