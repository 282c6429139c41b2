#pragma once

#include <string>
#include <string_view>

#include "base/time.h"
#include "messaging.pb.h"
#include "wire/heartbeat.h"

// Between the protocol's small values and ours.
namespace settle::grpc {

// One that is absurdly far off is still so, but cannot overflow.
Duration DurationOf(const v2::Time& time);

void SetTime(v2::Time& time, Duration value);
inline void SetTime(v2::Time& time, WallTime value) { SetTime(time, value.time_since_epoch()); }

// With U+FFFD for each byte that is not UTF-8, which would make a client drop a whole reply.
std::string AsText(std::string_view bytes);

std::string UpperHex(std::string_view bytes);

wire::Subscription SubscriptionOf(const v2::Resource& topic, const v2::FilterExpression& filter);

}  // namespace settle::grpc
