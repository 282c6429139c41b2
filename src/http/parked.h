#pragma once

#include "broker/rows.h"
#include "http/json.h"

namespace settle::http {

json::object ParkedJson(uint64_t id, const broker::ParkedEntry& entry);

}  // namespace settle::http
