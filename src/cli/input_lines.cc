#include "cli/input_lines.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"

namespace settle::cli {

Result<std::string> InputLines::Take(size_t most) {
  std::string lines;
  for (size_t count = 0; count < most;) {
    if (untaken_.empty()) {
      if (count > 0 || ended_) break;
      SETTLE_TRY(ReadMore());
      continue;
    }
    std::string_view rest = untaken_;
    const std::string_view line = TakeUntil(rest, "\n");
    if (count > 0 && lines.size() + line.size() >= max_line_bytes_) break;
    untaken_ = rest;
    if (!line.empty()) lines.append(count++ > 0 ? "\n" : "").append(line);
  }
  return lines;
}

Status InputLines::ReadMore() {
  if (unfinished_.size() > max_line_bytes_ + 1) {
    return Fail(Code::kInvalid, "a line is longer than {} bytes", max_line_bytes_);
  }
  std::string fresh(256 * kKiB, '\0');
  const ssize_t size = TEMP_FAILURE_RETRY(::read(descriptor_, fresh.data(), fresh.size()));
  if (size < 0) {
    return Fail(Code::kIo, "cannot read the input: {}", std::generic_category().message(errno));
  }
  fresh.resize(size);
  ended_ = fresh.empty();
  const size_t whole = fresh.rfind('\n') + 1;  // 0 if there is none.
  if (whole == 0 && !ended_) {
    unfinished_ += fresh;
    return {};
  }
  const Result<std::string> text = DecodeText(unfinished_.append(fresh, 0, whole));
  if (!text) return Fail(Code::kInvalid, "cannot read the input: {}", text.error().message);
  untaken_ = finished_ = *text;
  unfinished_ = fresh.substr(whole);
  return {};
}

}  // namespace settle::cli
