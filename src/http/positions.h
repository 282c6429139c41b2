#pragma once

#include "base/text.h"
#include "broker/rows.h"
#include "http/call.h"
#include "node/lookups.h"

// How paths name messages and timers.
namespace settle::http {

inline Result<Position> NamedPosition(const Call& call, std::string_view part) {
  if (const auto number = ParseNumber<uint64_t>(call.Part(part))) return Position{*number};
  return Fail(Code::kNotFound, "there is no message at position {}", Quoted(call.Part(part)));
}

// Calls use(responder, message) with the one at {position}, for a request with no fields.
template <typename Use>
Status WithNamedMessage(Call& call, Use use) {
  SETTLE_TRY(call.fields.Finish());
  SETTLE_ASSIGN(const Position position, NamedPosition(call, "position"));
  node::LoadMessage(call.node().ledger, position, [later = call.Defer(), use](const auto& loaded) {
    loaded ? use(later, *loaded) : later.Refuse(loaded.error());
  });
  return {};
}

inline std::string TimerIdText(broker::TimerId id) {
  return fmt::format("{}-{}", ToMillis(id.due), Raw(id.set_at));
}

inline std::optional<broker::TimerId> ParseTimerId(std::string_view text) {
  const auto due = ParseNumber<int64_t>(TakeUntil(text, "-"));
  const auto set_at = ParseNumber<uint64_t>(text);
  if (!due || !set_at) return std::nullopt;
  return broker::TimerId{FromMillis(*due), Position{*set_at}};
}

}  // namespace settle::http
