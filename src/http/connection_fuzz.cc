// Runs a script against a real node. Each line starts with a byte that picks a connection and a
// route. The rest is "PART PART?QUERY#BODY", and what it leaves out names something real, so that
// most requests get past their first checks. A choice past the last route sends the rest as it is,
// with | for a line end.

#include <array>

#include "base/check.h"
#include "base/text.h"
#include "http/routes.h"
#include "net/fake_socket.h"
#include "net/stream_pool.h"
#include "node/fake_machine.h"

namespace settle::http {
namespace {

std::string RequestFor(const Route& route, std::string_view body) {
  std::string_view query = TakeUntil(body, "#");
  std::string_view parts = TakeUntil(query, "?");
  std::string path;
  for (std::string_view pattern = route.path.substr(1); !pattern.empty();) {
    std::string_view part = TakeUntil(pattern, "/");
    if (part.starts_with('{')) part = parts.empty() ? "a" : TakeUntil(parts, " ");
    path.append("/").append(part);
  }
  return fmt::format("{} {}?{} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{}",
                     route.method, path, query, body.size(), body);
}

std::string RawRequest(std::string_view text) {
  std::string bytes;
  for (const char letter : text) letter == '|' ? bytes += "\r\n" : bytes += letter;
  return bytes;
}

// A message that is leased, another that is not, a lock, a claim and a callback.
std::string Prologue() {
  std::string requests;
  for (const auto& [path, line] : std::to_array<std::pair<const char*, const char*>>(
           {{"/v1/topics/a/messages", "?tag=a&ordering_key=d#x"},
            {"/v1/topics/a/groups/a/receive", ""},
            {"/v1/topics/a/messages", "#x"},
            {"/v1/locks/a/acquire", R"(#{"secret":"a","ttl_ms":900})"},
            {"/v1/claims/a/claim", R"(#{"secret":"a","fingerprint":"a"})"},
            {"/v1/callbacks", R"(#{"name":"c","topic":"a","url":"a"})"}})) {
    requests += RequestFor({"POST", path}, line);
  }
  return requests;
}

void RunScript(std::string_view script) {
  node::FakeMachine machine;
  machine.config.store.tail_bytes = 1 * kMiB;
  SETTLE_CHECK(machine.Start());
  watch::Watcher watcher(machine.node(), /*alarm_after=*/1s);
  Service service{machine.node(), watcher, [](broker::NewCallback added, auto) { return added; }};
  net::StreamPool pool(machine.loop(), {});
  const auto connect = [&] {
    net::FakePeer peer(machine.loop());
    pool.Add(std::make_shared<Connection>(pool, peer.Connect(), service));
    return peer;
  };
  std::array peers = {connect(), connect()};
  peers[0].Send(Prologue());
  machine.RunUntilIdle();
  SETTLE_CHECK(peers[0].Receive().find("HTTP/1.1 4") == std::string::npos);

  const std::span<const Route> routes = AllRoutes();
  SETTLE_CHECK(routes.size() < 127);  // One byte must be able to pick each.
  for (int count = 0; count < 24 && !script.empty(); ++count) {
    const auto choice = static_cast<uint8_t>(script.front());
    script.remove_prefix(1);
    const std::string_view line = TakeUntil(script, "\n");
    net::FakePeer& peer = peers.at(choice / 128);
    if (choice % 128 == 127 || peer.output_ended()) {
      peer.HangUp();
      peer = connect();
    }
    const size_t route = choice % 128;
    peer.Send(route < routes.size() ? RequestFor(routes[route], line) : RawRequest(line));
    // Some requests meet others that are still under way.
    if (count % 3 != 0) machine.Pass(400ms, 400ms);
    watcher.Tick();
  }
  machine.Pass(20s, 10s);
  pool.CloseAll();
  machine.RunUntilIdle();
  SETTLE_CHECK(machine.RecoversSameState());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  RunScript({data, size});
  return 0;
}

}  // namespace settle::http
