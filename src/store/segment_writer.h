#pragma once

#include <array>
#include <string_view>

#include "base/pages.h"
#include "store/options.h"
#include "store/segments.h"

namespace settle::store {

// Puts batches in segment files. It blocks; only the log writer's thread uses it.
class SegmentWriter {
 public:
  struct Write {
    Position position{};
    std::array<std::string_view, 2> pieces;  // Whole batches; two pieces if they wrap in memory.
    bool sync = true;
    bool closes_segment = false;

    [[nodiscard]] size_t size() const { return pieces[0].size() + pieces[1].size(); }
  };

  SegmentWriter(Segments& segments, const Options& options);

  // Requires: each write starts where the last ended. After kNoSpace the same write may be tried
  // again; after any other failure, nothing may.
  Status Perform(const Write& write);

 private:
  void ZeroAhead(uint64_t from);

  Segments& segments_;
  size_t segment_bytes_;
  Pages zeros_;
  Segments::Segment current_;
  uint64_t zeroed_until_ = 0;
};

}  // namespace settle::store
