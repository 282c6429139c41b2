#include "http/audit.h"

#include "base/times.h"
#include "http/handlers.h"
#include "http/paging.h"
#include "http/parked.h"

namespace settle::http {
namespace {

std::string_view NameOf(broker::Action action) {
  switch (action) {
    case broker::Action::kRetry:
      return "retry";
    case broker::Action::kResolve:
      return "resolve";
    case broker::Action::kDiscard:
      return "discard";
    case broker::Action::kFreeLock:
      return "force_release";
    case broker::Action::kSkip:
      return "skip";
    case broker::Action::kSeek:
      return "seek";
    case broker::Action::kCancelTimer:
      return "cancel_timer";
    case broker::Action::kCommit:
      return "commit";
    case broker::Action::kRollBack:
      return "rollback";
    case broker::Action::kChangeTopic:
      return "change_topic";
    case broker::Action::kDeleteTopic:
      return "delete_topic";
    case broker::Action::kChangeGroup:
      return "change_group";
    case broker::Action::kDeleteGroup:
      return "delete_group";
    case broker::Action::kAddUser:
      return "add_user";
    case broker::Action::kChangeUser:
      return "change_user";
    case broker::Action::kRemoveUser:
      return "remove_user";
    case broker::Action::kRelease:
      return "release";
    case broker::Action::kChangeBroker:
      return "change_broker";
  }
  return "unknown";
}

json::object AuditJson(uint64_t id, const broker::AuditEntry& audit) {
  json::object shown{{"id", std::to_string(id)},
                     {"at", TimeText(audit.at)},
                     {"action", NameOf(audit.action)},
                     {"actor", audit.actor}};
  SetIfAny(shown, "note", audit.note);
  const bool of_parked = audit.id != broker::ParkedId{};
  shown["subject"] = of_parked ? std::to_string(Raw(audit.id)) : audit.subject;
  SetIfAny(shown, "detail", audit.detail);
  if (of_parked) shown["parked"] = ParkedJson(Raw(audit.id), audit.entry);
  return shown;
}

}  // namespace

Result<Signature> ReadSignature(Call& call) {
  Signature signature{std::string(call.fields.OptionalText("actor")),
                      std::string(call.fields.OptionalText("note"))};
  SETTLE_TRY(call.fields.Finish());
  if (call.caller.user() != nullptr) signature.actor = call.caller.name();
  if (signature.actor.empty()) signature.actor = call.connection().peer().IpText();
  SETTLE_TRY(broker::CheckSignature(signature));
  return signature;
}

Status HandleListAudit(Call& call) {
  const uint64_t first = ReadFirstNumber(call.fields);
  const size_t limit = ReadLimit(call.fields);
  SETTLE_TRY(call.fields.Finish());
  ReplyWithRows(call.Defer(), first, limit,
                std::bind_front(&node::Parking::ListAudit, &call.node().parking), AuditJson);
  return {};
}

}  // namespace settle::http
