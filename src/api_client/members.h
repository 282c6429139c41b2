#pragma once

#include <boost/json/value.hpp>

#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace settle::api_client {

// A member that a reply must have. Without it, there is no telling what the server did.
inline Result<int64_t> IntegerIn(const boost::json::value& reply, std::string_view name) {
  const auto* member = reply.is_object() ? reply.get_object().if_contains(name) : nullptr;
  if (member != nullptr && member->is_int64()) return member->get_int64();
  return Fail(Code::kUnknownOutcome, "Settle's answer has no integer '{}'", name);
}

}  // namespace settle::api_client
