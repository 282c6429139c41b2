#pragma once

#include <boost/json/object.hpp>

#include "node/ledger.h"
#include "watch/alarms.h"

namespace settle::watch {

std::string_view SeverityOf(const Alarm& alarm);

// As the HTTP API and the topic of alarms give it.
boost::json::object AlarmJson(const Alarm& alarm);

// Sends the topic of alarms, if it exists, a message for each that has been raised, changed its
// severity or cleared since the topic was last told. What cannot be sent now is left for the next
// call. A full disk does not stop it: these few small messages come out of the reserve.
void TellOfAlarms(node::Ledger& ledger, const Alarms& alarms);

}  // namespace settle::watch
