#pragma once

#include <cstddef>
#include <cstdint>

#include "base/units.h"

namespace settle::grpc {

constexpr uint16_t kPort = 8081;

constexpr int kMostCallsEach = 1024;  // On one connection, at one time.

// What any call may send unasked. A larger request waits for its share of kSharedRequestBytes.
constexpr size_t kWindowBytes = 16 * kKiB;
constexpr size_t kSharedRequestBytes = 32 * kMiB;

// Only a send, or a client's settings, can be more than small.
constexpr size_t kSmallRequestBytes = 64 * kKiB;
constexpr size_t kMaxRequestBytes = 8 * kMiB;

// Parsed, these can take fifty times as much.
constexpr size_t kMaxBytesBesideBodies = 1 * kMiB;

}  // namespace settle::grpc
