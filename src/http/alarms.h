#pragma once

#include "http/json.h"
#include "watch/alarms.h"

namespace settle::http {

// Reviews them first, so that an operator sees at once what a cure has done.
json::array AlarmsJson(watch::Alarms& alarms);

}  // namespace settle::http
