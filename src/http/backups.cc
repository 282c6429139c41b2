#include <optional>
#include <string>

#include "base/text.h"
#include "base/times.h"
#include "http/handlers.h"

namespace settle::http {

Status HandleBeginBackup(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  call.node().backups.Begin(call.DeferWith([](const node::BackupPlan& plan) {
    return json::object{{"id", plan.id},
                        {"pieces", plan.pieces},
                        {"bytes", plan.bytes},
                        {"taken_at", TimeText(plan.taken_at)}};
  }));
  return {};
}

Status HandleReadBackup(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  const std::optional<size_t> piece = ParseNumber<size_t>(call.Part("piece"));
  if (!piece) return Fail(Code::kNotFound, "there is no piece {}", Quoted(call.Part("piece")));
  call.node().backups.Read(
      call.Part("id"), *piece, [later = call.Defer()](Result<std::string> bytes) {
        if (!bytes) return later.Refuse(bytes.error());
        later.Send({.content_type = "application/octet-stream", .body = std::move(*bytes)},
                   Timing::kAtOnce);
      });
  return {};
}

Status HandleEndBackup(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  SETTLE_TRY(call.node().backups.End(call.Part("id")));
  call.Reply({});
  return {};
}

}  // namespace settle::http
