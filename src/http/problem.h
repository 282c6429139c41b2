#pragma once

#include <string>

#include "base/result.h"
#include "http/response.h"

namespace settle::http {

// A refusal. If the error's message starts "field 'x'" or "'x'", the reply names that field.
struct Problem {
  Error error;
  int status = 0;  // If not the usual one for the error's code.
};

// Blames a failure on a field.
template <typename T>
Result<T> About(std::string_view field, Result<T> result) {
  if (!result) result.error().message.insert(0, fmt::format("field '{}': ", field));
  return result;
}

// As problem details (RFC 9457).
Response ToResponse(const Problem& problem);

}  // namespace settle::http
