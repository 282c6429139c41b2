#include "broker/rights.h"

#include <algorithm>
#include <array>

#include "base/ids.h"
#include "base/text.h"
#include "broker/names.h"

namespace settle::broker {
namespace {

// In the order of Right::Kind.
constexpr auto kKindNames =
    std::to_array<std::string_view>({"admin", "monitor", "send", "read", "group", "lock", "claim"});

bool TakesPattern(Right::Kind kind) {
  return kind != Right::Kind::kAdmin && kind != Right::Kind::kMonitor;
}

Status CheckPattern(Right::Kind kind, std::string_view pattern) {
  constexpr size_t kMaxPatternBytes = 256;
  if (pattern == "*") return {};
  const std::string_view stem =
      pattern.substr(0, pattern.size() - (pattern.ends_with('*') ? 1 : 0));
  if (stem.find('*') != std::string_view::npos) {
    return Fail(Code::kInvalid, "'*' can come only at the end");
  }
  if (kind == Right::Kind::kLock || kind == Right::Kind::kClaim) {
    return CheckText("rights", stem, 1, kMaxPatternBytes);
  }
  if (kind == Right::Kind::kGroup) return CheckGroupName(stem);
  if (OwnerOfTopic(stem)) {
    return Fail(Code::kInvalid, "retry and dead-letter topics come with the right to their group");
  }
  return CheckTopicName(stem);
}

}  // namespace

Result<Right> ParseRight(std::string_view text) {
  std::string_view pattern = text;
  const auto* named = std::ranges::find(kKindNames, TakeUntil(pattern, ":"));
  const auto kind = static_cast<Right::Kind>(named - kKindNames.begin());
  if (named == kKindNames.end() || TakesPattern(kind) == pattern.empty()) {
    return Fail(Code::kInvalid,
                "right {} is not admin, monitor, send:TOPIC, read:TOPIC, group:GROUP, lock:NAME or "
                "claim:SCOPE",
                Quoted(text));
  }
  if (const Status valid = pattern.empty() ? Status() : CheckPattern(kind, pattern); !valid) {
    return Fail(Code::kInvalid, "right {}: {}", Quoted(text), valid.error().message);
  }
  return Right{kind, std::string(pattern)};
}

std::string RightText(const Right& right) {
  const std::string_view kind = kKindNames.at(Raw(right.kind));
  return TakesPattern(right.kind) ? fmt::format("{}:{}", kind, right.pattern) : std::string(kind);
}

}  // namespace settle::broker
