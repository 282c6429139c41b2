#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "broker/leases.h"
#include "http/fields.h"

namespace settle::http {

constexpr size_t kMostReceived = 256;

Duration ReadLeaseTime(Fields& fields);

// A receipt as clients hold it. With the group in it, it cannot end another group's lease.
std::string ReceiptText(GroupId group, const broker::Receipt& receipt);

// Nothing if it is malformed, or another group's.
std::optional<broker::Receipt> ReadReceipt(GroupId group, std::string_view text);

}  // namespace settle::http
