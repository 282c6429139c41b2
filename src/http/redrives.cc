#include <array>

#include "base/text.h"
#include "base/times.h"
#include "http/audit.h"
#include "http/handlers.h"
#include "http/parked.h"

namespace settle::http {
namespace {

json::object RedriveJson(const node::Redrive& redrive) {
  constexpr auto kStates =
      std::to_array<std::string_view>({"previewed", "running", "done", "stopped"});
  json::object shown;
  if (redrive.id != 0) shown["id"] = std::to_string(redrive.id);
  shown["state"] = kStates.at(Raw(redrive.state));
  SetIfAny(shown, "topic", redrive.filter.topic);
  SetIfAny(shown, "group", redrive.filter.group);
  if (redrive.filter.reason) shown["reason"] = NameOfReason(*redrive.filter.reason);
  shown.insert({{"total", redrive.total},
                {"retried", redrive.retried},
                {"failed", redrive.failed},
                {"gone", redrive.gone},
                {"per_second", redrive.per_second},
                {"started_at", TimeText(redrive.started_at)},
                {"actor", redrive.by.actor}});
  SetIfAny(shown, "last_error", redrive.last_error);
  return shown;
}

Status ReplyWithRedrive(Call& call, const auto& get) {
  SETTLE_TRY(call.fields.Finish());
  const std::optional<uint64_t> id = ParseNumber<uint64_t>(call.Part("id"));
  if (!id) return Fail(Code::kNotFound, "there is no bulk retry {}", Quoted(call.Part("id")));
  SETTLE_ASSIGN(const node::Redrive redrive, std::invoke(get, call.node().redrives, *id));
  call.Reply(RedriveJson(redrive));
  return {};
}

}  // namespace

Status HandleStartRedrive(Call& call) {
  node::Redrive redrive;
  SETTLE_ASSIGN(redrive.filter, ReadParkedFilter(call.fields));
  redrive.per_second =
      call.fields.Number("per_second", 1, node::Redrives::kMostPerSecond).value_or(100);
  const bool preview = call.fields.Flag("preview").value_or(false);
  SETTLE_ASSIGN(redrive.by, ReadSignature(call));
  call.node().redrives.Start(std::move(redrive), preview, call.DeferWith(RedriveJson));
  return {};
}

Status HandleListRedrives(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  json::array all;
  for (const node::Redrive& redrive : call.node().redrives.List())
    all.push_back(RedriveJson(redrive));
  call.Send({.body = ToText(json::value(std::move(all)))});
  return {};
}

Status HandleShowRedrive(Call& call) { return ReplyWithRedrive(call, &node::Redrives::Find); }
Status HandleStopRedrive(Call& call) { return ReplyWithRedrive(call, &node::Redrives::Stop); }

}  // namespace settle::http
