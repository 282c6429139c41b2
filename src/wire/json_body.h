#pragma once

#include <boost/json/value.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"
#include "base/units.h"

namespace settle::wire {

constexpr size_t kMaxJsonBodyBytes = 4 * kMiB;

// Reads the members of one JSON object, as FieldReader does a header's: a fault reads as zero or
// empty, and the first is kept. Absent, null and "" are all missing.
class JsonObject {
 public:
  JsonObject(const boost::json::value& value, Status& status);

  [[nodiscard]] bool Has(std::string_view name) const { return Find(name) != nullptr; }
  [[nodiscard]] bool Flag(std::string_view name, bool when_missing) const;

  [[nodiscard]] std::string OptionalText(std::string_view name) const;
  [[nodiscard]] std::string Text(std::string_view name) const;

  // Some clients quote their numbers.
  [[nodiscard]] std::optional<int64_t> OptionalNumber(std::string_view name) const;
  [[nodiscard]] int32_t Int32(std::string_view name) const;

  // The name of an enum's value, which the C client gives as its place in `names`.
  [[nodiscard]] std::string Choice(std::string_view name,
                                   std::initializer_list<std::string_view> names) const;

  [[nodiscard]] JsonObject Object(std::string_view name) const;

  // The objects in an array, which may be missing.
  [[nodiscard]] std::vector<JsonObject> Objects(std::string_view name) const;

  // The whole numbers in an array, and the members of an object of strings. Either may be missing.
  [[nodiscard]] std::vector<int64_t> Numbers(std::string_view name) const;
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> Texts(std::string_view name) const;

 private:
  [[nodiscard]] const boost::json::value* Find(std::string_view name) const;
  void Reject(std::string_view name, std::string_view expected) const;

  const boost::json::object* object_;
  Status* status_;
};

// Fails unless `body` is JSON, within the limits of size and nesting.
Result<boost::json::value> ParseJsonBody(std::string_view body);

// Parses `body`, and gives what read(JsonObject) makes of it unless that met a fault.
template <typename Read>
Result<std::invoke_result_t<Read, JsonObject>> ReadJsonBody(std::string_view body, Read read) {
  SETTLE_ASSIGN(const boost::json::value document, ParseJsonBody(body));
  Status status;
  auto made = read(JsonObject(document, status));
  SETTLE_TRY(status);
  return made;
}

}  // namespace settle::wire
