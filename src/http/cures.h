#pragma once

#include <string_view>

#include "http/json.h"

namespace settle::http {

// A request that would cure something, for the console to offer. In `path`, {} stands for `name`.
json::object CureRequest(std::string_view label, std::string_view method, std::string_view path,
                         std::string_view name, json::object body);

}  // namespace settle::http
