#pragma once

#include "broker/user.h"
#include "http/json.h"

namespace settle::http {

json::array RightsJson(const broker::User& user);

}  // namespace settle::http
