#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/hmac_sha1.h"
#include "wire/frame.h"

// RocketMQ's ACL signature on a request.
namespace settle::wire {

constexpr std::string_view kAccessKeyField = "AccessKey";
constexpr std::string_view kSignatureField = "Signature";

// In base64, the HMAC of the values of all other fields, in order of name, and then of the body.
// The field `left_out` does not count. Requires: at most kMaxFields.
std::string SignatureOf(const HmacSha1& key, std::span<const Field> fields, std::string_view body,
                        std::string_view left_out = {});

// Whether the request carries a signature that some stock client would have made with this key.
bool IsSignedBy(const HmacSha1& key, const Frame& request);

}  // namespace settle::wire
