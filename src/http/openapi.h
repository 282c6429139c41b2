#pragma once

#include <string_view>

namespace settle::http {

// The text of openapi.json.
std::string_view OpenApiDocument();

}  // namespace settle::http
