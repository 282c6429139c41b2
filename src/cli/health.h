#pragma once

#include <boost/json/value.hpp>

#include <functional>

#include "cli/api_commands.h"

// Commands whose exit status a monitor can use.
namespace settle::cli {

// As monitoring plugins give them.
enum class Health : uint8_t { kFine, kNeedsAttention, kCritical, kUnknown };

// One that is clearing is fine.
Health HealthOf(const boost::json::value& alarm);

// It gets `spec.path`, and exits with what report(invocation, reply) gives.
Command HealthCommand(Remote& remote, const ApiCommand& spec,
                      std::function<Health(const Invocation&, const boost::json::value&)> report);

}  // namespace settle::cli
