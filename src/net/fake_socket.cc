#include "net/fake_socket.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/check.h"

namespace settle::net {

struct FakePeer::Link : std::enable_shared_from_this<Link> {
  Link(Loop& on, const Address& near, const Address& far) : loop(on), local(near), peer(far) {}

  [[nodiscard]] size_t room() const { return window - std::min(window, written.size()); }

  // Runs the waits that are due, on a later turn.
  void Notify() {
    loop.Post([self = shared_from_this(), this] {
      if (on_readable && (hung_up || !sent.empty())) std::exchange(on_readable, nullptr)();
      if (on_writable && (hung_up || room() > 0)) std::exchange(on_writable, nullptr)();
    });
  }

  Loop& loop;
  Address local;
  Address peer;
  std::string sent;
  std::string written;
  size_t window = SIZE_MAX;
  int writes = 0;
  bool connected = false;
  bool hung_up = false;
  bool output_ended = false;
  Task on_readable;
  Task on_writable;
};

class FakePeer::NearEnd final : public Socket {
 public:
  explicit NearEnd(std::shared_ptr<Link> link) : link_(std::move(link)) { link_->connected = true; }

  ~NearEnd() override {
    link_->connected = false;
    link_->on_readable = nullptr;
    link_->on_writable = nullptr;
  }

  Result<size_t> Read(std::span<char> into) override {
    if (link_->hung_up && link_->sent.empty()) return Gone();
    const size_t size = link_->sent.copy(into.data(), into.size());
    link_->sent.erase(0, size);
    return size;
  }

  Result<size_t> Write(std::string_view bytes) override {
    if (link_->hung_up) return Gone();
    const std::string_view taken = bytes.substr(0, link_->room());
    link_->written += taken;
    if (!taken.empty()) ++link_->writes;
    return taken.size();
  }

  void EndOutput() override { link_->output_ended = true; }

  void WhenReadable(Task task) override { Wait(link_->on_readable, std::move(task)); }
  void WhenWritable(Task task) override { Wait(link_->on_writable, std::move(task)); }

  [[nodiscard]] Address local() const override { return link_->local; }
  [[nodiscard]] Address peer() const override { return link_->peer; }

 private:
  static Result<size_t> Gone() { return Fail(Code::kUnavailable, "closed by the other end"); }

  void Wait(Task& waiting, Task task) {
    SETTLE_CHECK(!waiting);
    waiting = std::move(task);
    link_->Notify();
  }

  std::shared_ptr<Link> link_;
};

FakePeer::FakePeer(Loop& loop, const Address& local, const Address& peer)
    : link_(std::make_shared<Link>(loop, local, peer)) {}

std::unique_ptr<Socket> FakePeer::Connect() { return std::make_unique<NearEnd>(link_); }

void FakePeer::Send(std::string_view bytes) {
  link_->sent += bytes;
  link_->Notify();
}

void FakePeer::HangUp() {
  link_->hung_up = true;
  link_->Notify();
}

std::string FakePeer::Receive() {
  link_->Notify();
  return std::exchange(link_->written, {});
}

void FakePeer::SetWindow(size_t bytes) {
  link_->window = bytes;
  link_->Notify();
}

bool FakePeer::connected() const { return link_->connected; }

bool FakePeer::output_ended() const { return link_->output_ended; }

size_t FakePeer::unread() const { return link_->sent.size(); }

int FakePeer::writes() const { return link_->writes; }

}  // namespace settle::net
