#include "base/times.h"
#include "http/filters.h"
#include "http/handlers.h"
#include "http/message_json.h"
#include "http/message_row.h"
#include "http/paging.h"
#include "http/positions.h"
#include "http/when.h"
#include "node/finding.h"
#include "wire/compression.h"

namespace settle::http {
namespace {

Status ReadTimes(Fields& in, const node::Ledger& ledger, node::MessageQuery& query) {
  const WallTime now = ledger.clock().Wall();
  if (const std::string_view from = in.OptionalText("from"); !from.empty()) {
    SETTLE_ASSIGN(const WallTime first, ParseWhen("from", from, now));
    // An age or "now" means something else by the next page, and the cursor has taken its place.
    if (!query.after || query.newest_first) query.stored.first = first;
  }
  if (const std::string_view to = in.OptionalText("to"); !to.empty()) {
    const std::optional<WallTime> time = ParseTime(to);
    SETTLE_ASSIGN(query.stored.last, time ? *time : ParseWhen("to", to, now));
  }
  return {};
}

Status ReadOrder(std::string_view order, node::MessageQuery& query) {
  const bool by_key = !query.id.empty() || !query.key.empty();
  query.newest_first = order.empty() ? by_key : order == "newest";
  if (!order.empty() && order != "newest" && order != "oldest") {
    return Fail(Code::kInvalid, "field 'order' is {}, but must be oldest or newest", Quoted(order));
  }
  if (by_key && !query.newest_first) {
    return Fail(Code::kInvalid, "field 'order' must be newest, with an id or a key");
  }
  if (!by_key && query.newest_first && query.topic.empty()) {
    return Fail(Code::kInvalid, "field 'order' can be newest only with a topic, an id or a key");
  }
  return {};
}

Result<node::MessageQuery> ReadMessageQuery(Call& call) {
  Fields& in = call.fields;
  node::MessageQuery query{.id = std::string(in.OptionalText("id")),
                           .key = std::string(in.OptionalText("key")),
                           .topic = std::string(in.OptionalText("topic")),
                           .limit = ReadLimit(in)};
  if (const std::string_view either = in.OptionalText("q"); !either.empty()) {
    query.id = query.key = either;
  } else if (!query.id.empty() && !query.key.empty()) {
    return Fail(Code::kInvalid, "field 'id' cannot go with 'key'");
  }
  if (const auto after = in.Number("after", 0, INT64_MAX - 1)) query.after = Position(*after);
  SETTLE_TRY(ReadOrder(in.OptionalText("order"), query));
  SETTLE_TRY(ReadTimes(in, call.node().ledger, query));
  SETTLE_ASSIGN(query.filter, GivenFilter::Read(in).Compile(call.node()));
  return query;
}

json::object PageJson(const broker::State& state, bool whole, node::MessagePage page) {
  // Inflating can make a page far larger than what was read.
  constexpr size_t kEnoughShown = 4 * kMiB;
  json::object shown = LargeObject();
  json::array& messages = shown["messages"].emplace_array();
  size_t body_bytes = 0;
  for (const store::LoadedMessage& stored : page.messages) {
    messages.push_back(whole ? WholeMessage(state, stored, body_bytes, shown.storage())
                             : MessageRow(state, stored, shown.storage()));
    if (body_bytes < kEnoughShown || &stored == &page.messages.back()) continue;
    page.next = stored.message.position;
    page.more = true;
    break;
  }
  shown["next"] = std::to_string(Raw(page.next));
  shown["more"] = page.more;
  return shown;
}

}  // namespace

Status HandleFindMessages(Call& call) {
  const std::string_view body = call.fields.OptionalText("body");
  SETTLE_ASSIGN(node::MessageQuery query, ReadMessageQuery(call));
  SETTLE_TRY(call.fields.Finish());
  if (!body.empty() && body != "full") return Fail(Code::kInvalid, "field 'body' can only be full");
  node::Ledger& ledger = call.node().ledger;
  node::FindMessages(
      ledger, std::move(query),
      call.DeferWith(std::bind_front(PageJson, std::cref(ledger.state()), !body.empty())));
  return {};
}

Status HandleShowMessage(Call& call) {
  return WithNamedMessage(call, [](const Responder& later, const store::LoadedMessage& stored) {
    size_t body_bytes = 0;
    later.Reply(WholeMessage(later.node().ledger.state(), stored, body_bytes));
  });
}

// A browser must never take a sender's bytes for a page of this site.
Status HandleShowBody(Call& call) {
  return WithNamedMessage(call, [](const Responder& later, const store::LoadedMessage& stored) {
    Result<std::string> body = wire::PlainBody(stored.message, kMaxShownBodyBytes);
    if (!body) return later.Refuse(body.error());
    later.Send({.content_type = "application/octet-stream",
                .headers = fmt::format("Content-Disposition: attachment; filename=\"{}.bin\"\r\n",
                                       Raw(stored.message.position)),
                .body = std::move(*body)});
  });
}

}  // namespace settle::http
