#include "http/openapi.h"

#include "http/handlers.h"

namespace settle::http {

std::string_view OpenApiDocument() {
  return {
#include "openapi.json.inc"
  };
}

Status HandleOpenApi(Call& call) {
  call.Send({.body = std::string(OpenApiDocument())}, Timing::kAtOnce);
  return {};
}

}  // namespace settle::http
