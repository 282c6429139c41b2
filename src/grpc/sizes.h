#pragma once

#include <string_view>

#include "grpc/refusal.h"

// Each refuses a request before it is parsed, since that can take many times its size.
namespace settle::grpc {

Outcome<> CheckSmall(std::string_view request);
Outcome<> CheckSettingsSize(std::string_view request);
Outcome<> CheckSendSize(std::string_view request);

// In a send, as far as it is well formed.
size_t BytesOfBodies(std::string_view request);

}  // namespace settle::grpc
