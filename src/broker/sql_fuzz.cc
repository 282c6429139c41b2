#include <sanitizer/allocator_interface.h>

#include <cstddef>
#include <cstdint>

#include "base/check.h"
#include "base/text.h"
#include "broker/filter.h"
#include "broker/sql_value.h"
#include "wire/heartbeat.h"
#include "wire/properties.h"

namespace settle::broker {
namespace {

void CheckFilter(std::string_view language, std::string_view expression,
                 std::string_view properties) {
  Result<Filter> filter = CompileFilter(language, expression);
  if (!filter) {
    SETTLE_CHECK(filter.error().code == Code::kBadFilter);
    SETTLE_CHECK(language != wire::kSqlLanguage || expression.size() > kMaxExpressionBytes ||
                 filter.error().message.find("column ") != std::string::npos);
    return;
  }
  if (*filter == nullptr) return;
  for (const std::string_view tried :
       {properties, std::string_view("a\0011\002b\001-2.5\002c\001true\002TAGS\001x")}) {
    if ((*filter)->Matches({.properties = tried})) {
      const std::string_view tag = wire::FindProperty(tried, wire::property::kTag);
      SETTLE_CHECK((*filter)->MayMatch(wire::TagHash(tag)));
    }
  }
  // Signed, since the fuzzer's own thread may allocate meanwhile.
  const auto with = static_cast<int64_t>(__sanitizer_get_current_allocated_bytes());
  filter->reset();
  const auto without = static_cast<int64_t>(__sanitizer_get_current_allocated_bytes());
  SETTLE_CHECK(with - without <= static_cast<int64_t>(FilterFootprint(expression)));
}

}  // namespace
}  // namespace settle::broker

// The input is an expression, then 0x03, then a message's properties.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string_view properties(reinterpret_cast<const char*>(data), size);
  const std::string_view expression = settle::TakeUntil(properties, "\x03");
  settle::broker::CheckFilter(settle::wire::kSqlLanguage, expression, properties);
  settle::broker::CheckFilter(settle::wire::kTagLanguage, expression, properties);
  (void)settle::broker::sql::ParseDouble(properties);
  return 0;
}
