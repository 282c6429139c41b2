#include "base/check.h"
#include "http_client/reply_parser.h"

// The first byte says how many arrive at a time.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using State = settle::http_client::ReplyParser::State;
  constexpr size_t kMostBody = 16;
  if (size == 0) return 0;
  std::string_view input(reinterpret_cast<const char*>(data) + 1, size - 1);
  settle::http_client::ReplyParser parser;
  parser.Expect(kMostBody);
  State state = State::kUnfinished;
  while (state == State::kUnfinished) {
    const std::string_view piece = input.substr(0, data[0] + 1);
    input.remove_prefix(piece.size());
    state = parser.Add(piece);
  }
  SETTLE_CHECK(state == State::kMalformed || parser.Take().body.size() <= kMostBody);
  return 0;
}
