#include "node/lookups.h"
#include "remoting/handlers.h"

namespace settle::remoting {
namespace {

void ReplyWithMessage(const Responder& responder, std::string_view topic,
                      const Result<store::LoadedMessage>& loaded) {
  if (!loaded) return responder.Refuse(loaded.error());
  wire::Message message = loaded->message;
  if (!topic.empty() && topic != message.topic) {
    return responder.Refuse({Code::kForbidden, "that message is of another topic"});
  }
  message.store_host = responder.connection().store_host();
  std::string body;
  wire::AppendMessage(body, message);
  responder.Reply({}, body);
}

}  // namespace

Status HandleViewMessage(Call& call) {
  const Position position{call.fields.Number<uint64_t>("offset")};
  const std::string topic(call.fields.OptionalText("topic"));
  SETTLE_TRY(call.fields.status());
  call.connection().TakeTurn([later = call.Defer(topic.size()), position, topic] {
    node::LoadMessage(later->node().ledger, position, [later, topic](const auto& loaded) {
      ReplyWithMessage(*later, topic, loaded);
      later->connection().EndTurn();
    });
  });
  return {};
}

}  // namespace settle::remoting
