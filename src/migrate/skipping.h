#pragma once

#include "migrate/survey.h"
#include "migrate/target.h"

// What follows from leaving things behind.
namespace settle::migrate {

// Fails if Settle has begun to copy a topic that is skipped, or a broker that is neither skipped
// nor there: the name server forgets one that is down.
Status CheckNothingHalfCopied(const Source& source, const Target& target, const Names& skipped);

// A sentence for each name.
Names DescribeSkipped(const Names& skipped, SkipMatches matches, const Target& target);

// A sentence for each topic that has queues from a broker that has since been left out. Groups'
// offsets are copied only at the cut, so those queues get none.
Names DescribeOrphanedQueues(const Source& source, const Target& target);

}  // namespace settle::migrate
