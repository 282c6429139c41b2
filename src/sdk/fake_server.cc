#include "sdk/fake_server.h"

#include <utility>

#include "sdk/frame_stream.h"

namespace settle::sdk {
namespace {

class ScriptedStream final : public FrameStream {
 public:
  ScriptedStream(net::StreamPool& pool, std::unique_ptr<net::Socket> socket,
                 const FakeServer::Script& script)
      : FrameStream(pool, std::move(socket)), script_(script) {}

 private:
  void OnFrame(const wire::Frame& frame) override { script_(*this, frame); }
  void OnClosed(const Error& /*why*/) override {}

  const FakeServer::Script& script_;
};

}  // namespace

FakeServer::FakeServer(Script script)
    : script_(std::move(script)),
      listener_(net::Listen(loop_, Resolve({.host = "127.0.0.1"}).value(),
                            [this](std::unique_ptr<net::Socket> socket) {
                              pool_.Add(std::make_shared<ScriptedStream>(pool_, std::move(socket),
                                                                         script_));
                            })
                    .value()),
      address_(listener_->address()),
      thread_([this] { loop_.Run(); }) {}

FakeServer::~FakeServer() {
  loop_.Stop();
  thread_.join();
}

void Reply(net::Stream& client, int32_t opaque, int32_t result,
           std::initializer_list<wire::Field> fields, std::string_view body) {
  wire::AppendFrame(
      client.Output(),
      {.code = result, .opaque = opaque, .flags = wire::kResponseFlag, .fields = fields}, body);
}

}  // namespace settle::sdk
