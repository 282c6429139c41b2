#include "base/check.h"
#include "wire/json_body.h"

namespace settle::wire {
namespace {

template <typename Read>
auto ReadOrBlameTheBody(std::string_view body, Read read) {
  auto made = ReadJsonBody(body, read);
  SETTLE_CHECK(made || made.error().code == Code::kInvalid);
  return made;
}

// The ways to read one member agree with each other.
void CheckBody(std::string_view body) {
  const auto text = ReadOrBlameTheBody(body, [](auto json) { return json.Text("a"); });
  const auto choice = ReadOrBlameTheBody(body, [](auto json) { return json.Choice("a", {"A"}); });
  const auto narrow = ReadOrBlameTheBody(body, [](auto json) { return json.Int32("a"); });
  const auto wide = ReadOrBlameTheBody(body, [](auto json) { return json.OptionalNumber("a"); });
  const auto count = ReadOrBlameTheBody(body, [](auto json) { return json.Objects("a").size(); });
  if (text) SETTLE_CHECK(!text->empty() && choice.value() == *text);
  if (narrow) SETTLE_CHECK(wide.value() == *narrow);
  if (text || narrow) SETTLE_CHECK(!count);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string input(data, size);
  CheckBody(input);
  CheckBody(R"({"a":)" + input + "}");
  return 0;
}

}  // namespace settle::wire
