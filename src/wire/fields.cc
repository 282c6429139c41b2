#include "wire/fields.h"

namespace settle::wire {

bool FieldReader::Flag(std::string_view name, bool when_missing) {
  const std::string_view text = OptionalText(name);
  if (text.empty()) return when_missing;
  // The C client writes its booleans as digits.
  if (text == "true" || text == "1") return true;
  if (text != "false" && text != "0") Reject(name, "true or false");
  return false;
}

void FieldReader::RejectMissing(std::string_view name) {
  if (status_) status_ = Fail(Code::kInvalid, "field '{}' is missing", name);
}

void FieldReader::Reject(std::string_view name, std::string_view expected) {
  if (!status_) return;
  status_ = Fail(Code::kInvalid, "field '{}' is {}, but must be {}", name,
                 Quoted(OptionalText(name)), expected);
}

}  // namespace settle::wire
