#include "http/attempts.h"

#include "base/text.h"
#include "base/times.h"
#include "http/handlers.h"
#include "http/paging.h"

namespace settle::http {
namespace {

Result<broker::AttemptId> FirstAttemptAfter(std::string_view id) {
  if (id.empty()) return broker::AttemptId{.message = Position{UINT64_MAX}};
  const auto message = ParseNumber<uint64_t>(TakeUntil(id, "-"));
  const auto attempt = ParseNumber<uint64_t>(id);
  if (!message || !attempt) return Fail(Code::kInvalid, "field 'after' must be an attempt's id");
  return broker::AttemptId{Position{*message}, Position{*attempt} + 1};
}

}  // namespace

json::object AttemptJson(broker::AttemptId id, const broker::Attempt& attempt) {
  json::object shown{{"id", fmt::format("{}-{}", Raw(id.message), Raw(id.attempt))},
                     {"message_id", attempt.message_id},
                     {"attempt", attempt.number},
                     {"started_at", TimeText(attempt.started_at)},
                     {"took_ms", attempt.took.count()},
                     {"succeeded", attempt.succeeded}};
  if (attempt.status != 0) shown["status"] = attempt.status;
  shown["reply"] = attempt.reply;
  return shown;
}

Status HandleListAttempts(Call& call) {
  SETTLE_ASSIGN(const auto first, FirstAttemptAfter(call.fields.OptionalText("after")));
  const size_t limit = ReadLimit(call.fields);
  SETTLE_TRY(call.fields.Finish());
  node::Ledger& ledger = call.node().ledger;
  SETTLE_ASSIGN(const auto* group, broker::FindCallback(ledger.state(), call.Part("name")));
  const auto list = [&ledger, id = group->id](auto from, size_t most, auto done) {
    node::ListAttempts(ledger, {.group = id, .from = from, .limit = most}, std::move(done));
  };
  ReplyWithRows(call.Defer(), first, limit, list, AttemptJson);
  return {};
}

}  // namespace settle::http
