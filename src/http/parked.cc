#include "http/parked.h"

#include <fmt/format.h>

#include <array>

#include "base/times.h"
#include "http/attempts.h"
#include "http/audit.h"
#include "http/handlers.h"
#include "http/message_json.h"
#include "http/paging.h"
#include "wire/edited_message.h"

namespace settle::http {
namespace {

constexpr auto kReasons = std::to_array<std::string_view>(
    {"out_of_retries", "undecided", "misrouted", "missed", "unsendable", "key_taken", "skipped",
     "unmarked", "unreadable"});
static_assert(kReasons.size() == Raw(broker::ParkedEntry::Reason::kUnreadable) + 1);

Result<broker::ParkedId> ParkedIdOf(const Call& call) {
  if (const auto id = ParseNumber<uint64_t>(call.Part("id"))) return broker::ParkedId{*id};
  return Fail(Code::kNotFound, "there is no parked entry {}", Quoted(call.Part("id")));
}

void ReplyWithEntry(const Responder& responder, broker::ParkedId id,
                    const broker::ParkedEntry& entry, const node::Loaded& loaded) {
  json::object shown = ParkedJson(Raw(id), entry);
  if (!loaded) {
    if (entry.message) shown["message_error"] = loaded.error().message;
    return responder.Reply(shown);
  }
  json::object& message = shown["message"].emplace_object();
  AddLabels(message, loaded->message);
  const size_t body_bytes = AddContent(message, loaded->message);

  node::Ledger& ledger = responder.node().ledger;
  const Result<const broker::Group*> callback = broker::FindCallback(ledger.state(), entry.group);
  if (!callback) return responder.Reply(shown);
  responder.connection().ChargeForRequest(body_bytes);
  const node::AttemptsQuery query{
      .group = (*callback)->id, .message = wire::OriginalPosition(loaded->message), .limit = 1000};
  node::ListAttempts(ledger, query,
                     responder.DeferWith([shown](const node::Attempts& attempts) mutable {
                       json::array& list = shown["attempts"].emplace_array();
                       for (const auto& [number, attempt] : attempts.rows) {
                         list.push_back(AttemptJson(number, attempt));
                       }
                       return std::move(shown);
                     }));
}

Status Unpark(Call& call, broker::Action action) {
  SETTLE_ASSIGN(Signature signature, ReadSignature(call));
  SETTLE_ASSIGN(const broker::ParkedId id, ParkedIdOf(call));
  call.node().parking.Act(id, {action, std::move(signature.actor), std::move(signature.note)},
                          call.DeferFinish());
  return {};
}

}  // namespace

std::string_view NameOfReason(broker::ParkedEntry::Reason reason) {
  return Raw(reason) < kReasons.size() ? kReasons.at(Raw(reason)) : "unknown";
}

Result<node::ParkedFilter> ReadParkedFilter(Fields& fields) {
  node::ParkedFilter filter{std::string(fields.OptionalText("topic")),
                            std::string(fields.OptionalText("group"))};
  const std::string_view reason = fields.OptionalText("reason");
  if (reason.empty()) return filter;
  const auto* found = std::ranges::find(kReasons, reason);
  if (found == kReasons.end()) {
    return Fail(Code::kInvalid, "field 'reason' is {}, but must be one of {}", Quoted(reason),
                fmt::join(kReasons, ", "));
  }
  filter.reason = static_cast<broker::ParkedEntry::Reason>(found - kReasons.begin());
  return filter;
}

json::object ParkedJson(uint64_t id, const broker::ParkedEntry& entry) {
  json::object shown{{"id", std::to_string(id)},
                     {"parked_at", TimeText(entry.parked_at)},
                     {"reason", NameOfReason(entry.reason)},
                     {"topic", entry.topic},
                     {"group", entry.group},
                     {"detail", entry.detail}};
  SetIfAny(shown, "message_id", entry.message_id);
  return shown;
}

Status HandleListParked(Call& call) {
  const uint64_t first = ReadFirstNumber(call.fields);
  const size_t limit = ReadLimit(call.fields);
  SETTLE_ASSIGN(const node::ParkedFilter filter, ReadParkedFilter(call.fields));
  SETTLE_TRY(call.fields.Finish());
  ReplyWithRows(call.Defer(), first, limit,
                std::bind_front(node::ListParked, std::ref(call.node().ledger), filter),
                ParkedJson);
  return {};
}

Status HandleShowParked(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  SETTLE_ASSIGN(const broker::ParkedId id, ParkedIdOf(call));
  call.node().parking.Show(id, [later = call.Defer(), id](const Result<broker::ParkedEntry>& entry,
                                                          const node::Loaded& loaded) {
    entry ? ReplyWithEntry(later, id, *entry, loaded) : later.Refuse(entry.error());
  });
  return {};
}

Status HandleRetryParked(Call& call) { return Unpark(call, broker::Action::kRetry); }
Status HandleResolveParked(Call& call) { return Unpark(call, broker::Action::kResolve); }
Status HandleDiscardParked(Call& call) { return Unpark(call, broker::Action::kDiscard); }

}  // namespace settle::http
