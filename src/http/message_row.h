#pragma once

#include "broker/state.h"
#include "http/json.h"

// One stored copy of a message, for an operator. Each is made in `memory`.
namespace settle::http {

// Enough for a list.
json::object MessageRow(const broker::State& state, const wire::StoredMessage& stored,
                        json::storage_ptr memory = {});

// With its content, whose size it adds to `body_bytes`.
json::object WholeMessage(const broker::State& state, const wire::StoredMessage& stored,
                          size_t& body_bytes, json::storage_ptr memory = {});

}  // namespace settle::http
