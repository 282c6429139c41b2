#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "net/stream.h"
#include "net/stream_pool.h"
#include "net/wrapped_socket.h"

namespace settle::net {

class Stream::ReleasedSocket final : public WrappedSocket {
 public:
  ReleasedSocket(Stream& stream, std::string_view unread)
      : WrappedSocket(std::move(stream.socket_)),
        loop_(stream.pool_.loop_),
        unread_(unread),
        stream_(stream.shared_from_this()) {}
  ReleasedSocket(const ReleasedSocket&) = delete;
  ReleasedSocket& operator=(const ReleasedSocket&) = delete;
  ~ReleasedSocket() override {
    stream_->heir_ = nullptr;
    inner.reset();
  }

  Result<size_t> Read(std::span<char> into) override {
    if (unread_.empty()) return inner->Read(into);
    const size_t read = unread_.copy(into.data(), into.size());
    unread_ = unread_.substr(read);
    return read;
  }

  void WhenReadable(Task task) override {
    if (!unread_.empty()) {
      loop_.Post([alive = std::weak_ptr(alive_), task = std::move(task)] {
        if (!alive.expired()) task();
      });
    } else if (stream_->awaiting_input_) {
      stream_->heir_ = std::move(task);
    } else {
      inner->WhenReadable(std::move(task));
    }
  }

 private:
  Loop& loop_;
  std::string unread_;
  std::shared_ptr<Stream> stream_;  // A wait that it began cannot be called off.
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

std::unique_ptr<Socket> Stream::Release(std::string_view unread) {
  auto released = std::make_unique<ReleasedSocket>(*this, unread);
  Leave({Code::kUnavailable, "it has moved"});
  return released;
}

}  // namespace settle::net
