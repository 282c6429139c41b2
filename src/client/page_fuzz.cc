#include <cstddef>
#include <cstdint>

#include "base/check.h"
#include "client/message_form.h"
#include "client/window.h"

// The input is a pull's reply, and also one message's properties, which are harder to reach.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace client = settle::client;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  settle::ReceivedMessage decoded;
  if (const auto page = client::Page::Read(input, 0, INT64_MAX, {})) {
    for (const client::Item& item : page->items) {
      settle::ByteReader record(item.record);
      std::ignore = client::Decode(settle::wire::ReadMessage(record), decoded);
      SETTLE_CHECK(record.finished());
    }
  }

  SETTLE_CHECK(client::Decode({.topic = "t", .body = "b", .properties = input}, decoded));
  if (const auto properties = client::EncodeProperties(decoded, "id")) {
    settle::ReceivedMessage again;
    SETTLE_CHECK(client::Decode({.topic = "t", .body = "b", .properties = *properties}, again));
    SETTLE_CHECK(again == decoded);
  }
  return 0;
}
