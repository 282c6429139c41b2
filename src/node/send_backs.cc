#include "node/send_backs.h"

#include "broker/row_keys.h"
#include "node/lookups.h"

namespace settle::node {

void SendBacks::SendBack(GroupId id, Position message, const broker::SendBackRequest& request,
                         Done done) {
  const std::string key = broker::SentBackKey(message, id);
  auto decide = [this, id, message, request, key](const auto& decision, const store::Rows& rows,
                                                  const Loaded& failed) -> Status {
    if (!failed) return Fail(NoMessageAt(message, failed.error()));
    SETTLE_ASSIGN(const broker::Group* group, Prepare(decision, id));
    return broker::SendBack(decision, *group, request, *failed, rows.Find(key));
  };
  fetcher_.Add({{key}, message, std::move(decide), std::move(done)});
}

void SendBacks::ParkMisrouted(GroupId id, TopicId topic, std::string messages, Done done) {
  std::vector<std::string> keys;
  for (const wire::Message& message : MessagesIn(messages)) {
    keys.push_back(broker::SentBackKey(message.position, id));
  }
  auto decide = [this, id, topic, messages = std::move(messages)](
                    const auto& decision, const store::Rows& rows, const Loaded&) -> Status {
    SETTLE_ASSIGN(const broker::Group* group, Prepare(decision, id));
    for (wire::Message message : MessagesIn(messages)) {
      message.store_host = {};
      SETTLE_TRY(broker::ParkMisrouted(decision, *group, {.topic = topic, .message = message},
                                       rows.Find(broker::SentBackKey(message.position, id))));
    }
    return {};
  };
  fetcher_.Add({std::move(keys), std::nullopt, std::move(decide), std::move(done)});
}

Result<const broker::Group*> SendBacks::Prepare(const broker::Decision& decision, GroupId group) {
  // A rewind that is still gathering makes this a new failure, not a repeat.
  offsets_.Flush(decision);
  return FindAgain(decision.state, group);
}

}  // namespace settle::node
