#pragma once

#include "cluster/member.h"
#include "watch/alarms.h"
#include "watch/exposition.h"

namespace settle::watch {

// replicas and etcd.
void CheckReplicaGroup(const cluster::Member& member, Concerns& out);

// A follower's show no names, since anyone may scrape it.
void ExposeMember(const cluster::Member& member, Exposition& out);

}  // namespace settle::watch
