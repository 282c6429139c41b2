#include "base/check.h"
#include "wire/message.h"

namespace settle::wire {
namespace {

void CheckMessage(std::string_view input) {
  ByteReader in(input);
  const Message message = ReadMessage(in);
  if (!in.ok()) return;

  std::string written;
  AppendMessage(written, message);
  ByteReader again(written);
  std::string rewritten;
  AppendMessage(rewritten, ReadMessage(again));
  SETTLE_CHECK(again.finished() && rewritten == written);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  CheckMessage({data, size});

  // Laid over the end of a valid message, a short input reaches the fields of varying size.
  std::string patched;
  AppendMessage(patched, {.topic = "topic", .body = std::string(40, '\0'), .properties = "a\001b"});
  if (size <= patched.size())
    CheckMessage(patched.replace(patched.size() - size, size, data, size));
  return 0;
}

}  // namespace settle::wire
