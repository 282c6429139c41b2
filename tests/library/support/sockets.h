#pragma once

#include <cstdint>
#include <string>

// TCP on 127.0.0.1, and nowhere else.
namespace settle::test {

// These give a descriptor, or -1.
int ListenOn(uint16_t port);
int ConnectTo(uint16_t port);

bool IsFree(uint16_t port);

// From below the range that the kernel hands out, so that no client takes it during a restart.
uint16_t FreePort();

inline std::string Loopback(uint16_t port) { return "127.0.0.1:" + std::to_string(port); }

}  // namespace settle::test
