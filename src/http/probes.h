#pragma once

#include "base/result.h"
#include "http/response.h"

namespace settle::http {

// The answer to /healthz or /readyz.
Response ProbeResponse(const Status& outcome);

}  // namespace settle::http
