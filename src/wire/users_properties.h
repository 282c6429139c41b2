#pragma once

#include <string_view>

#include "wire/properties.h"

namespace settle::wire {

// Whether brokers or clients set the property themselves, or have a field for it.
bool IsReservedProperty(std::string_view name);

// As ForEachProperty(), but only those that mean nothing to Settle or to stock clients.
template <typename Visit>
void ForEachUsersProperty(std::string_view properties, Visit visit) {
  ForEachProperty(properties, [&visit](std::string_view name, std::string_view value) {
    if (name == property::kContentType || name == property::kFirstCheckSeconds) return;
    if (!IsReservedProperty(name)) visit(name, value);
  });
}

}  // namespace settle::wire
