#pragma once

#include "http/json.h"
#include "node/callbacks.h"

namespace settle::http {

json::object AttemptJson(broker::AttemptId id, const broker::Attempt& attempt);

}  // namespace settle::http
