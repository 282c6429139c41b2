// Beast and Boost.URL assert on what they do not expect, so they get far more input here than a
// whole node could take. The first byte says how the rest is split.

#include <boost/json/parse.hpp>

#include "base/check.h"
#include "base/times.h"
#include "http/fields.h"
#include "http/request_reader.h"

namespace settle::http {
namespace {

// The size and the body of the first request, if it is whole and sound.
std::optional<std::pair<size_t, std::string>> ReadInSteps(std::string_view input, size_t step) {
  RequestReader reader;
  for (size_t size = 0; size < input.size();) {
    size += step;
    const std::string moved(input.substr(0, size));
    const auto reading = reader.Read(moved);
    if (!reading) break;
    if (reading->request) return std::pair(reading->size, std::string(reading->request->body));
  }
  return std::nullopt;
}

void CheckFraming(const std::string& input, size_t step) {
  SETTLE_CHECK(ReadInSteps(input, step) == ReadInSteps(input, input.size()));
}

void CheckVerbatim(std::string_view body) {
  Result<Fields> fields = Fields::OfBody(body);
  if (const auto text = fields ? fields->Verbatim("a") : std::nullopt) {
    SETTLE_CHECK(json::parse(*text) == json::parse(body).at("a"));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size == 0 || size > 512) return -1;
  const size_t step = 1 + (static_cast<uint8_t>(data[0]) % 16);
  const std::string text(data + 1, size - 1);
  CheckFraming("POST / HTTP/1.1\r\n" + text, step);
  CheckFraming("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + text, step);
  for (const char* start : {"", "/", "http://"}) (void)Target::Parse(start + text);
  CheckVerbatim("{\"a\":" + text + "}");
  ParseTime(text);
  return 0;
}

}  // namespace settle::http
