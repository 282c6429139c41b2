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

void SetProperty(std::string& properties, std::string_view name, std::string_view value) {
  std::string rewritten;
  ForEachProperty(properties, [&](std::string_view other, std::string_view other_value) {
    if (other != name) AppendProperty(rewritten, other, other_value);
  });
  if (!value.empty()) AppendProperty(rewritten, name, value);
  properties = std::move(rewritten);
}

}  // namespace settle::wire
