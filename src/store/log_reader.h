#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/log_format.h"
#include "store/segments.h"

namespace settle::store {

// Reads records from the disk, and checks them, for one job on one thread.
class LogReader {
 public:
  // Sees only what is before `written`.
  LogReader(Segments& segments, LogFormat format, Position written, Patience patience);

  // Says which records are about to be read, in order. Those that lie close together then come in
  // one read, and if they all do, the kernel reads further ahead.
  void Expect(std::vector<Position> positions);

  // `likely_size` saves a read if it is enough. Fails with kNotFound if cleaning has taken the
  // record, and otherwise with kCorrupt unless an intact one is there. Valid until the next call.
  Result<Record> Read(Position position, size_t likely_size = 2 * kKiB);

  [[nodiscard]] Patience patience() const { return patience_; }

 private:
  [[nodiscard]] std::string_view BufferedFrom(Position position) const;
  [[nodiscard]] Position LastNeighbourOf(Position position);
  Status Fill(Position position, size_t size);

  Segments& segments_;
  LogFormat format_;
  Position written_;
  Patience patience_;

  std::vector<Position> expected_;
  size_t next_expected_ = 0;
  bool dense_ = false;

  Segments::Segment segment_;
  Position segment_end_{};
  std::string buffer_;
  Position buffered_from_{};
  size_t buffered_ = 0;
};

}  // namespace settle::store
