#include "base/check.h"
#include "base/text.h"
#include "broker/caller.h"
#include "broker/names.h"
#include "broker/rights.h"

namespace settle::broker {

// The input is a right, and on a second line a name to try it on.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  std::string_view name(data, size);
  const Result<Right> right = ParseRight(TakeUntil(name, "\n"));
  if (!right) return 0;
  SETTLE_CHECK(ParseRight(RightText(*right)) == *right);

  State state;
  const User& user = state.users["user"] = {.name = "user", .rights = {*right}};
  const Caller caller(state, &user);
  SETTLE_CHECK(caller.May(Right::Kind::kAdmin) == (right->kind == Right::Kind::kAdmin));
  if (right->kind == Right::Kind::kAdmin || right->kind == Right::Kind::kMonitor) return 0;

  // A right opens only names of its own kind that start as its pattern does.
  std::string_view pattern = right->pattern;
  const std::string_view stem = TakeUntil(pattern, "*");
  using enum Right::Kind;
  for (const Right::Kind kind : {kSend, kRead, kGroup, kLock, kClaim}) {
    if (!caller.Check(kind, name)) continue;
    const auto owner = kind == kSend || kind == kRead ? OwnerOfTopic(name) : std::nullopt;
    SETTLE_CHECK(right->kind == (owner ? kGroup : kind));
    SETTLE_CHECK(owner.value_or(name).starts_with(stem));
  }
  return 0;
}

}  // namespace settle::broker
