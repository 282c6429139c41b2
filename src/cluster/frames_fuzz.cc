// Whatever comes to the members' port or from etcd is refused, or means the same when written
// again.

#include "base/check.h"
#include "cluster/frames.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace settle::cluster;  // NOLINT(google-build-using-namespace)
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string bytes(input);
  std::ignore = View::Parse({{RosterKey("a"), bytes}});
  std::ignore =
      View::Parse({{RosterKey("a"), std::string(1, '\0')}, {PresenceKey("a", "b"), bytes}});

  const settle::Result<Frame> frame = ReadFrame(input);
  if (!frame || !frame->message) return 0;
  SETTLE_CHECK(frame->size <= size);
  if (const auto* hello = std::get_if<Hello>(&*frame->message); hello != nullptr && hello->log) {
    SETTLE_CHECK(SharedPrefix(settle::store::LogMark(), *hello->log) == settle::Position{});
  }
  std::string again;
  AppendFrame(again, *frame->message, std::array{frame->payload});
  const Frame reread = ReadFrame(again).value();
  SETTLE_CHECK(reread.message.value().index() == frame->message->index() &&
               reread.payload == frame->payload);
  return 0;
}
