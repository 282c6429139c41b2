#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace settle::cli {

// The lines of a text that may still be arriving, without the empty ones.
class InputLines {
 public:
  InputLines(int descriptor, size_t max_line_bytes)
      : descriptor_(descriptor), max_line_bytes_(max_line_bytes) {}

  // Up to `most` lines with \n between them, and no longer than one line may be. It waits only for
  // the first. Empty at the end.
  Result<std::string> Take(size_t most);

 private:
  Status ReadMore();

  int descriptor_;
  size_t max_line_bytes_;
  std::string unfinished_;  // The start of a line.
  std::string finished_;
  std::string_view untaken_;  // Of finished_.
  bool ended_ = false;
};

}  // namespace settle::cli
