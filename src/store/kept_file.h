#pragma once

#include <optional>
#include <string>

#include "base/disk.h"
#include "store/log_format.h"

// What cleaning leaves of a mostly dead segment: the records that are still needed, back to back,
// and then a map from their positions to their bytes. Every call that takes a file blocks.

namespace settle::store {

class KeptMap {
 public:
  struct Entry {
    Position position{};
    uint64_t offset = 0;
    size_t size = 0;
  };

  // `path` is for errors.
  static Result<KeptMap> Read(const File& file, Position base, std::string_view path);

  [[nodiscard]] size_t size() const;
  [[nodiscard]] Entry At(size_t index) const;
  [[nodiscard]] std::optional<Entry> Find(Position position) const;

 private:
  Position base_{};
  std::string entries_;
};

class KeptWriter {
 public:
  // `file` is empty, and must outlive this.
  KeptWriter(File& file, LogFormat format, Position base);

  // Requires: positions increase.
  Status Add(const Record& record);

  // Writes the map, and syncs.
  Status Finish();

 private:
  Status Flush();

  File& file_;
  LogFormat format_;
  Position base_;
  std::string map_;
  std::string unwritten_;
  uint64_t written_ = 0;
};

}  // namespace settle::store
