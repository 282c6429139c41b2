#include "node/lookups.h"
#include "remoting/handlers.h"
#include "wire/edited_message.h"

namespace settle::remoting {
namespace {

void ReplyWithMessage(const Responder& responder, std::string_view user, std::string_view topic,
                      const Result<store::LoadedMessage>& loaded) {
  if (!loaded) return responder.Refuse(loaded.error());
  wire::Message message = loaded->message;
  const broker::Caller caller = broker::Caller::Named(responder.node().ledger.state(), user);
  if (!caller.May(broker::Right::Kind::kRead, message.topic)) {
    return responder.Refuse({Code::kForbidden, "this user may not read that message's topic"});
  }
  if (!topic.empty() && topic != message.topic && topic != wire::OriginalTopic(message)) {
    return responder.Refuse({Code::kForbidden, "that message is of another topic"});
  }
  message.store_host = responder.connection().store_host();
  std::string body;
  wire::AppendMessage(body, message);
  responder.Reply({}, body);
}

void ReplyWithMatches(const Responder& responder, const Result<store::Matches>& matches) {
  if (!matches) return responder.Refuse(matches.error());
  if (matches->count == 0) return responder.Refuse({Code::kNotFound, "no message has that key"});
  const broker::State& state = responder.node().ledger.state();
  responder.Reply({{"indexLastUpdateTimestamp", wire::Digits(ToMillis(state.last_stored_at))},
                   {"indexLastUpdatePhyoffset", wire::Digits(Raw(state.last_message))}},
                  matches->messages);
}

}  // namespace

Status HandleFindMessages(Call& call) {
  constexpr int kMostMatches = 1024;
  wire::FieldReader& in = call.fields;
  const std::string topic(in.Text("topic"));
  const std::string_view index = in.OptionalText("indexType");
  const bool by_id = in.Flag("_UNIQUE_KEY_QUERY", false) || index == "U";
  const store::KeyQuery query{
      .kind = by_id ? store::KeyKind::kClientId : store::KeyKind::kUserKey,
      .key = std::string(in.Text("key")),
      .stored = {FromMillis(in.Number<int64_t>("beginTimestamp")),
                 FromMillis(in.Number<int64_t>("endTimestamp"))},
      .max_messages = std::clamp(in.Number<int32_t>("maxNum"), 1, kMostMatches),
      .max_bytes = broker::kMaxBodyBytes,
      .store_host = call.connection().store_host()};
  SETTLE_TRY(in.status());
  if (index == "T") return Fail(Code::kUnsupported, "tags are not indexed; pull with a tag filter");
  call.connection().TakeTurn([later = call.Defer(topic.size() + query.key.size()), topic, query] {
    node::Search(later->node().ledger, topic, query, [later](const auto& matches) {
      ReplyWithMatches(*later, matches);
      later->connection().EndTurn();
    });
  });
  return {};
}

Status HandleViewMessage(Call& call) {
  const Position position{call.fields.Number<uint64_t>("offset")};
  const std::string topic(call.fields.OptionalText("topic"));
  const std::string user(call.caller.name());
  SETTLE_TRY(call.fields.status());
  call.connection().TakeTurn([later = call.Defer(topic.size()), position, user, topic] {
    node::LoadMessage(later->node().ledger, position, [later, user, topic](const auto& loaded) {
      ReplyWithMessage(*later, user, topic, loaded);
      later->connection().EndTurn();
    });
  });
  return {};
}

}  // namespace settle::remoting
