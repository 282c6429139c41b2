#pragma once

#include "broker/receipts.h"
#include "http/fields.h"

namespace settle::http {

constexpr size_t kMostReceived = 256;

Duration ReadLeaseTime(Fields& fields);

}  // namespace settle::http
