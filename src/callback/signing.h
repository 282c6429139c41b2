#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// Signatures as Standard Webhooks defines them: https://www.standardwebhooks.com
namespace settle::callback {

std::string NewSecret();

// The HMAC keys that a secret stands for. "whsec_" and base64 is the standard form. Any other text
// is a key as it is, and also as base64 if it can be read so, since verifiers differ on that.
// The error does not show the secret.
Result<std::vector<std::string>> KeysOf(std::string_view secret);

// The value of the webhook-signature header: one signature for each key.
std::string Sign(std::span<const std::string> keys, std::string_view id, std::string_view timestamp,
                 std::string_view body);

}  // namespace settle::callback
