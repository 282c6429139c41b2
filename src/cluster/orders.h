#pragma once

#include <string>
#include <string_view>

#include "cluster/roster.h"

// What a person can ask of a replica group. It goes straight to etcd, so that it needs no leader.
namespace settle::cluster {

// Founds a replica group, and with the first of them, the cluster.
Result<Transaction> Init(const View& view, std::string_view group, const Roster& sizes);

// Each of the rest gives the roster to swap in.

Result<Roster> Resize(const GroupView& group, uint32_t replicas, uint32_t minimum);

// The member leaves the in-sync set as soon as that can spare it, and then stops.
Result<Roster> Remove(const GroupView& group, std::string_view address);

// Makes one member the whole in-sync set of a group that has no leader. Whatever it lacks is lost,
// and every other member sets its log aside and takes a copy.
Result<Roster> Promote(const GroupView& group, std::string_view address, uint64_t lineage);

// For the person who is about to do that: some sentences. Requires: Promote() would succeed.
std::string DescribeLoss(const GroupView& group, std::string_view address);

}  // namespace settle::cluster
