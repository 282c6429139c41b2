#pragma once

#include "base/units.h"
#include "http/json.h"
#include "wire/message.h"

// A message as its sender made it. These add to an object, so that they use its memory.
namespace settle::http {

// Twice what stock clients will compress, unless they are told otherwise.
constexpr size_t kMaxShownBodyBytes = 8 * kMiB;

// The property is a list with spaces between.
void AddKeys(json::object& shown, std::string_view keys);

// What it is known by: its id, topic, time, tag and keys.
void AddLabels(json::object& shown, const wire::Message& message);

// All the rest. Returns the size of the body that it shows.
size_t AddContent(json::object& shown, const wire::Message& message);

}  // namespace settle::http
