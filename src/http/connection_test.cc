#include "http/connection.h"

#include <gmock/gmock.h>

#include <random>

#include "net/fake_socket.h"
#include "net/stream_pool.h"
#include "node/fake_machine.h"

namespace settle::http {
namespace {

using testing::HasSubstr;

std::string Post(std::string_view path, std::string_view body) {
  return fmt::format("POST {} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{}", path,
                     body.size(), body);
}

size_t CountOf(std::string_view part, std::string_view text) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

class Connections : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(machine.Start());
    watcher.emplace(machine.node(), /*alarm_after=*/5min);
    service.emplace(machine.node(), *watcher);
    pool.emplace(machine.loop(), net::StreamLimits());
  }

  void TearDown() override {
    pool->CloseAll();
    machine.RunUntilIdle();
    machine.Kill();
  }

  net::FakePeer Connect() {
    net::FakePeer peer(machine.loop());
    pool->Add(std::make_shared<Connection>(*pool, peer.Connect(), *service));
    return peer;
  }

  std::string Exchange(net::FakePeer& peer, std::string_view bytes) {
    peer.Send(bytes);
    machine.RunUntilIdle();
    return peer.Receive();
  }

  void Sweep(int times) {
    for (; times > 0; --times) pool->Sweep();
    machine.RunUntilIdle();
  }

  node::FakeMachine machine;
  std::optional<watch::Watcher> watcher;
  std::optional<Service> service;
  std::optional<net::StreamPool> pool;
};

TEST_F(Connections, GrantsRefusalsAndListsAllWaitForTheDisk) {
  std::array peers = {Connect(), Connect(), Connect(), Connect()};
  machine.disk_stalled = true;
  EXPECT_EQ(Exchange(peers[0], Post("/v1/locks/a/acquire", "")), "");
  EXPECT_EQ(Exchange(peers[1], Post("/v1/locks/a/acquire", "")), "");
  EXPECT_EQ(Exchange(peers[2], "GET /v1/locks HTTP/1.0\r\n\r\n"), "");
  EXPECT_THAT(Exchange(peers[3], Post("/nowhere", "")), HasSubstr("404 Not Found"));

  machine.disk_stalled = false;
  machine.RunUntilIdle();
  EXPECT_THAT(peers[0].Receive(), HasSubstr("200 OK"));
  EXPECT_THAT(peers[1].Receive(), HasSubstr("409 Conflict"));
  EXPECT_THAT(peers[2].Receive(), HasSubstr(R"("name":"a")"));
}

TEST_F(Connections, SendsWaitForRoomAndAreThenStoredOnce) {
  std::vector<net::FakePeer> peers;
  machine.disk_stalled = true;
  for (int beyond = 0; beyond < 3; beyond += machine.node().ledger.HasRoom() ? 0 : 1) {
    Exchange(peers.emplace_back(Connect()),
             Post("/v1/topics/t/messages?ordering_key=d", std::string(4 * kKiB, 'x')));
  }

  machine.disk_stalled = false;
  machine.Pass(1s);
  for (net::FakePeer& peer : peers) EXPECT_EQ(CountOf("200 OK", peer.Receive()), 1);
  EXPECT_EQ(machine.state().topics.Find("t")->queues[0].end, peers.size());
}

TEST_F(Connections, RequestsMayBeSplitAnywhere) {
  const std::string chunked =
      "POST /v1/locks/a/acquire HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n";
  const std::string script = Post("/v1/locks/a/acquire", R"({"secret":"s"})") + "\r\n" + chunked +
                             "a;x=y\r\n{\"secret\":\r\n4\r\n\"s\"}\r\n0\r\nA: b\r\n\r\n" +
                             Post("/v1/locks/a/release", R"({"secret":"s"})") + chunked +
                             "0\r\n\r\n" + Post("/v1/locks/a/force-release", "");
  std::minstd_rand random(1);
  net::FakePeer peer = Connect();
  for (size_t longest = 1; longest < 40; ++longest) {
    std::string replies;
    for (size_t at = 0, size = 0; at < script.size(); at += size) {
      size = 1 + (random() % longest);
      replies += Exchange(peer, script.substr(at, size));
    }
    EXPECT_EQ(CountOf("HTTP/1.1 200", replies), 5) << replies;
  }
}

TEST_F(Connections, SlowAndIdleClientsAreDroppedButNotThoseThatWaitForUs) {
  const net::StreamLimits limits;
  net::FakePeer idle = Connect();
  net::FakePeer slow = Connect();
  net::FakePeer waiting = Connect();
  Exchange(idle, Post("/v1/locks/a/acquire", ""));
  Exchange(waiting, Post("/v1/locks/a/acquire", R"({"wait_ms":600000})"));
  Exchange(slow, Post("/nowhere", "") + "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n");

  for (int sweep = 0; sweep <= limits.frame_sweeps; ++sweep) {
    Exchange(slow, "1\r\nx\r\n");
    Sweep(1);
  }
  EXPECT_FALSE(slow.connected());
  EXPECT_TRUE(idle.connected());

  Sweep(limits.idle_sweeps);
  EXPECT_FALSE(idle.connected());
  machine.Pass(31s, 31s);
  EXPECT_THAT(waiting.Receive(), HasSubstr("200 OK"));
}

}  // namespace
}  // namespace settle::http
