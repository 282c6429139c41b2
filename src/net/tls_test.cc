#include "net/tls.h"

#include <gmock/gmock.h>

#include <fstream>
#include <random>

#include "base/fake_tasks.h"
#include "base/temp_directory.h"
#include "net/fake_socket.h"
#include "net/stream_pool.h"

namespace settle::net {
namespace {

// Keeps all that it is sent, and may send it back.
class TlsEnd final : public Stream {
 public:
  using Stream::Stream;

  bool echoes = false;
  std::string received;
  std::string closed_for;

 private:
  Progress Consume(std::string_view input) override {
    received += input;
    if (echoes) Output() += input;
    return {input.size()};
  }
  void OnClosed(const Error& why) override { closed_for = why.message; }
};

class Tls : public testing::Test {
 protected:
  void SetUp() override {
    const Identity authority = MakeAuthority();
    const std::string ca_file = directory.path() / "ca.pem";
    std::ofstream(ca_file) << authority.certificate;
    server_side = *TlsServer::Make(*IssueCertificate(authority, {"mq.example"}));
    client_side = *TlsClient::Make(ca_file);
  }

  void TearDown() override {
    pool.CloseAll();
    loop.RunAll();
  }

  void Connect(const std::string& host) {
    to_server.emplace(loop);
    to_client.emplace(loop);
    server = std::make_shared<TlsEnd>(pool, server_side.Accept(loop, to_server->Connect(), false));
    client = std::make_shared<TlsEnd>(pool, client_side.Connect(loop, to_client->Connect(), host));
    server->echoes = true;
    pool.Add(server);
    pool.Add(client);
  }

  // Carries bytes both ways, at most this many at a time. Returns whether there were any.
  bool Carry(size_t window) {
    to_server->SetWindow(window);
    to_client->SetWindow(window);
    loop.RunAll();
    const std::string up = to_client->Receive();
    const std::string down = to_server->Receive();
    to_server->Send(up);
    to_client->Send(down);
    loop.RunAll();
    return !up.empty() || !down.empty();
  }

  TempDirectory directory;
  FakeLoop loop;
  StreamPool pool{loop, {}};
  TlsServer server_side;
  TlsClient client_side;
  std::optional<FakePeer> to_server;
  std::optional<FakePeer> to_client;
  std::shared_ptr<TlsEnd> server;
  std::shared_ptr<TlsEnd> client;
};

TEST_F(Tls, CarriesBytesHoweverTheNetworkCutsThem) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto size = [&random](int bits) { return 1 + (random() % (2U << (random() % bits))); };
    Connect("mq.example");
    std::string sent;
    for (int turn = 0; turn < 30; ++turn) {
      const std::string piece(size(19), static_cast<char>(random()));
      sent += piece;
      client->Output() += piece;
      Carry(size(17));
    }
    while (Carry(size(19))) {
    }
    ASSERT_TRUE(client->received == sent) << client->closed_for << server->closed_for;
  }
}

TEST_F(Tls, WritesNothingToAServerOfAnotherName) {
  Connect("other.example");
  client->Output() += "secret";
  while (Carry(SIZE_MAX)) {
  }
  EXPECT_THAT(client->closed_for, testing::HasSubstr("mismatch"));
  EXPECT_EQ(server->received, "");
}

TEST_F(Tls, ClosesAHandshakeThatTrickles) {
  Connect("mq.example");
  for (int sweep = 0; sweep <= StreamLimits().first_frame_sweeps; ++sweep) {
    ASSERT_TRUE(server->open());
    Carry(1);
    EXPECT_GT(pool.bytes_held(), 0);
    pool.Sweep();
  }
  EXPECT_FALSE(server->open());
}

}  // namespace
}  // namespace settle::net
