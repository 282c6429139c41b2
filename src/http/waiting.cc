#include "node/waiting.h"

#include "base/times.h"
#include "broker/timers.h"
#include "http/audit.h"
#include "http/handlers.h"
#include "http/message_json.h"
#include "http/paging.h"
#include "http/positions.h"

namespace settle::http {
namespace {

void AddLabel(json::object& shown, const node::Label& label) {
  SetIfAny(shown, "topic", label.topic);
  SetIfAny(shown, "message_id", label.id);
  AddKeys(shown, label.keys);
}

json::object TimerJson(const broker::State& state, broker::TimerId id,
                       const std::pair<broker::Timer, node::Label>& row) {
  const auto& [timer, label] = row;
  const GroupId group = broker::GroupRetrying(timer).value_or(GroupId{});
  json::object shown{{"id", TimerIdText(id)}, {"due_at", TimeText(id.due)}, {"kind", "delay"}};
  if (!broker::IsDelay(timer)) shown["kind"] = group != GroupId{} ? "retry" : "transaction_check";
  if (const broker::Group* found = state.groups.Find(group)) shown["group"] = found->config.name;
  AddLabel(shown, label);
  shown["position"] = std::to_string(Raw(timer.message.position));
  return shown;
}

json::object TransactionJson(Position half,
                             const std::pair<broker::OpenTransaction, node::Label>& row) {
  const auto& [open, label] = row;
  json::object shown{{"id", std::to_string(Raw(half))}};
  if (label.stored_at) shown["opened_at"] = TimeText(*label.stored_at);
  SetIfAny(shown, "producer_group", label.producer_group);
  AddLabel(shown, label);
  if (const auto* check = std::get_if<broker::TimerId>(&open)) {
    shown["next_check_at"] = TimeText(check->due);
  } else {
    shown["parked_id"] = std::to_string(Raw(std::get<broker::ParkedId>(open)));
  }
  return shown;
}

Result<broker::TimerId> ReadFirstTimer(Fields& fields) {
  broker::TimerId first;
  if (const std::string_view from = fields.OptionalText("from"); !from.empty()) {
    const std::optional<WallTime> time = ParseTime(from);
    if (!time) return Fail(Code::kInvalid, "field 'from' must be {}", kTimeForm);
    first.due = std::max(*time, WallTime());
  }
  if (const std::string_view after = fields.OptionalText("after"); !after.empty()) {
    const std::optional<broker::TimerId> last = ParseTimerId(after);
    if (!last) return Fail(Code::kInvalid, "field 'after' must be a timer's id");
    first = {last->due, last->set_at + 1};
  }
  return first;
}

Status EndForProducer(Call& call, bool commit) {
  SETTLE_ASSIGN(Signature by, ReadSignature(call));
  SETTLE_ASSIGN(const Position half, NamedPosition(call, "id"));
  node::DecideTransaction(call.node(), half, commit, std::move(by), call.DeferFinish());
  return {};
}

}  // namespace

Status HandleListTimers(Call& call) {
  SETTLE_ASSIGN(const broker::TimerId first, ReadFirstTimer(call.fields));
  const size_t limit = ReadLimit(call.fields);
  SETTLE_TRY(call.fields.Finish());
  node::Ledger& ledger = call.node().ledger;
  ReplyWithRows(call.Defer(), first, limit, std::bind_front(node::ListTimers, std::ref(ledger)),
                std::bind_front(TimerJson, std::cref(ledger.state())));
  return {};
}

Status HandleCancelTimer(Call& call) {
  SETTLE_ASSIGN(Signature by, ReadSignature(call));
  const std::optional<broker::TimerId> id = ParseTimerId(call.Part("id"));
  if (!id) return Fail(Code::kNotFound, "there is no timer {}", Quoted(call.Part("id")));
  node::CancelTimer(call.node(), *id, std::move(by), call.DeferFinish());
  return {};
}

Status HandleListTransactions(Call& call) {
  const Position first{ReadFirstNumber(call.fields)};
  const size_t limit = ReadLimit(call.fields);
  SETTLE_TRY(call.fields.Finish());
  ReplyWithRows(call.Defer(), first, limit,
                std::bind_front(node::ListTransactions, std::ref(call.node().ledger)),
                TransactionJson);
  return {};
}

Status HandleCommit(Call& call) { return EndForProducer(call, /*commit=*/true); }
Status HandleRollBack(Call& call) { return EndForProducer(call, /*commit=*/false); }

}  // namespace settle::http
