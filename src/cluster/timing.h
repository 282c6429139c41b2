#pragma once

#include "base/time.h"

// These only decide how soon things happen. No promise rests on them.
namespace settle::cluster {

// Members tell each other at least this often that they are there.
constexpr Duration kHeartbeat = 200ms;

// A follower that is silent, or behind, for this long leaves the in-sync set. Stock clients give a
// send three seconds.
constexpr Duration kPatience = 2s;

// The shortest that etcd grants by default.
constexpr Duration kLeaseTerm = 2s;

// etcd counts as lost when it has not answered for this long.
constexpr Duration kRegistryPatience = 3s;

}  // namespace settle::cluster
