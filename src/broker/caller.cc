#include "broker/caller.h"

#include <algorithm>

#include "base/text.h"
#include "broker/names.h"
#include "broker/rights.h"

namespace settle::broker {
namespace {

struct Need {
  Right::Kind kind;
  std::string_view name;
};

Need NeedFor(Right::Kind kind, std::string_view name) {
  const bool of_topic = kind == Right::Kind::kSend || kind == Right::Kind::kRead;
  const std::optional<std::string_view> owner = of_topic ? OwnerOfTopic(name) : std::nullopt;
  return owner ? Need{Right::Kind::kGroup, *owner} : Need{kind, name};
}

bool Covers(const Right& right, const Need& need) {
  if (right.kind != need.kind) return right.kind == Right::Kind::kAdmin;
  const std::string_view pattern = right.pattern;
  return pattern.ends_with('*') ? need.name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : need.name == pattern;
}

}  // namespace

Caller Caller::Named(const State& state, std::string_view user) {
  return {state, FindIn(state.users, user)};
}

bool Caller::May(Right::Kind kind, std::string_view name) const {
  if (user_ == nullptr) return open_;
  const Need need = NeedFor(kind, name);
  return std::ranges::any_of(user_->rights, [&](const Right& held) { return Covers(held, need); });
}

Status Caller::Check(Right::Kind kind, std::string_view name) const {
  if (May(kind, name)) return {};
  if (user_ == nullptr) return Fail(Code::kForbidden, "this server needs credentials");
  const Need need = NeedFor(kind, name);
  return Fail(Code::kForbidden, "user '{}' lacks the right {}", user_->name,
              Quoted(RightText({need.kind, std::string(need.name)})));
}

Status Caller::CheckMayLookAt(Right::Kind kind, std::string_view name) const {
  if (May(Right::Kind::kMonitor) || (kind == Right::Kind::kRead && May(Right::Kind::kSend, name))) {
    return {};
  }
  return Check(kind, name);
}

}  // namespace settle::broker
