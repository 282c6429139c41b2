#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/disk.h"
#include "base/ids.h"

namespace settle::store {

// A position as a file name that sorts in order, and back.
std::string PositionName(Position position);
std::optional<Position> ParsePositionName(std::string_view name, std::string_view suffix = {});

// The files of the log. Each is named for the position of its first byte, its base, and together
// they leave no gap. Thread-safe.
class Segments {
 public:
  static constexpr const char* kDirectory = "log";

  struct Segment {
    Position base{};
    std::shared_ptr<File> file;
  };

  explicit Segments(Disk& disk) : disk_(disk) {}

  // Lists the files. Fails with kCorrupt if one before `synced` is missing or short.
  Status Load(Position synced);

  // Makes an empty segment, durably.
  Result<Segment> Create(Position base);

  // Removes those that start after `position`, durably.
  Status RemoveAfter(Position position);

  // The one that holds `position`. A few recently used ones stay open.
  Result<Segment> Open(Position position, bool direct);

  [[nodiscard]] Position BaseOf(Position position) const;
  [[nodiscard]] std::optional<Position> BaseAfter(Position position) const;

  // The error for bytes that should be intact at `position`, naming the file.
  [[nodiscard]] Error Damage(Position position) const;
  [[nodiscard]] Error Missing(Position base) const;

 private:
  struct OpenSegment {
    Segment segment;
    bool direct = false;
  };

  Disk& disk_;
  mutable std::mutex mutex_;
  std::set<Position> bases_;
  std::deque<OpenSegment> open_;  // Newest first.
};

}  // namespace settle::store
