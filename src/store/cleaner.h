#pragma once

#include <span>

#include "store/indexes.h"
#include "store/segments.h"
#include "store/survey.h"

namespace settle::store {

// Gives back the space of all that is not needed. Dead segments go first; then mostly dead ones are
// rewritten, their messages keeping their positions. A crash at any point loses nothing that is
// needed. It blocks, and one thread at a time may use it.
class Cleaner {
 public:
  Cleaner(Disk& disk, Segments& segments, LogFormat format, const Indexes& indexes,
          Database& tables);

  // Cleans the extents that end by `bound`. Requires: the tables and indexes have been saved past
  // needs.as_of. A segment that cannot be cleaned does not hold up the others.
  Status Clean(const Needs& needs, Position bound);

 private:
  struct Queued;

  Status DropDead(const Needs& needs, std::span<const Survey> surveys);
  Status RewriteMostlyDead(const Needs& needs, std::span<const Survey> surveys);
  Status Rewrite(const Needs& needs, const Extent& extent, std::span<const Position> held);
  Status PruneIndexes(const Needs& needs, const Extent& cleaned, const Queued& left);

  Disk& disk_;
  Segments& segments_;
  LogFormat format_;
  const Indexes& indexes_;
  Database& tables_;
};

}  // namespace settle::store
