#include "wire/properties.h"

#include <utility>

namespace settle::wire {

std::string_view FindProperty(std::string_view properties, std::string_view name) {
  std::string_view found;
  ForEachProperty(properties, [&](std::string_view candidate, std::string_view value) {
    if (candidate == name) found = value;
  });
  return found;
}

void AppendProperty(std::string& properties, std::string_view name, std::string_view value) {
  if (!properties.empty() && !properties.ends_with(kValueEnd)) properties += kValueEnd;
  properties.append(name).append(kNameEnd).append(value).append(kValueEnd);
}

Status AddUsersProperty(std::string& properties, std::string_view name, std::string_view value) {
  constexpr std::string_view kSeparators = "\x01\x02";
  if (name.empty() || name == property::kTransactional) {
    return Fail(Code::kBadMessage, "a property cannot be named {}", Quoted(name));
  }
  if (name.find_first_of(kSeparators) != std::string_view::npos ||
      value.find_first_of(kSeparators) != std::string_view::npos) {
    return Fail(Code::kBadMessage, "property {} cannot hold the bytes 0x01 and 0x02", Quoted(name));
  }
  if (!value.empty()) AppendProperty(properties, name, value);
  return {};
}

void SetProperty(std::string& properties, std::string_view name, std::string_view value) {
  std::string rewritten;
  ForEachProperty(properties, [&](std::string_view other, std::string_view other_value) {
    if (other != name) AppendProperty(rewritten, other, other_value);
  });
  if (!value.empty()) AppendProperty(rewritten, name, value);
  properties = std::move(rewritten);
}

}  // namespace settle::wire
