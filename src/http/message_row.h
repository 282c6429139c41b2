#pragma once

#include "broker/state.h"
#include "http/json.h"

// One stored copy of a message, for an operator.
namespace settle::http {

// Enough for a list.
json::object MessageRow(const broker::State& state, const wire::StoredMessage& stored);

// With all of MessageJson() as well.
json::object WholeMessage(const broker::State& state, const wire::StoredMessage& stored,
                          size_t& body_bytes);

// The property is a list with spaces between.
json::array KeysJson(std::string_view keys);

}  // namespace settle::http
