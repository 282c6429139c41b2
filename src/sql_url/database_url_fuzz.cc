#include <cstddef>
#include <cstdint>

#include "base/check.h"
#include "sql_url/url.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto where = settle::sql::ParseUrl({reinterpret_cast<const char*>(data), size});
  if (!where) {
    SETTLE_CHECK(where.error().code == settle::Code::kInvalid);
    return 0;
  }
  SETTLE_CHECK(!where->database.empty());
  // The drivers take C strings, which a zero byte would cut short.
  SETTLE_CHECK((where->ToString() + where->password).find('\0') == std::string::npos);
  return 0;
}
