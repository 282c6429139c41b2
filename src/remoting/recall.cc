#include "remoting/handlers.h"
#include "remoting/recall_handle.h"

namespace settle::remoting {

Status HandleRecall(Call& call) {
  const std::string_view topic = call.fields.Text("topic");
  const std::optional<RecallHandle> handle =
      RecallHandle::FromText(call.fields.Text("recallHandle"));
  SETTLE_TRY(call.fields.status());
  const broker::Topic* found = call.node().ledger.state().topics.Find(topic);
  if (found == nullptr) return Fail(Code::kNoTopic, "topic {} does not exist", Quoted(topic));
  if (!found->config.writable) return Fail(Code::kForbidden, "topic '{}' is not writable", topic);
  if (!handle || handle->topic != topic) {
    return Fail(Code::kConflict, "that is not a recall handle of topic '{}'", topic);
  }
  call.node().timers.Recall(
      handle->topic, handle->timer, handle->message,
      [later = call.Defer(handle->client_id.size()), id = handle->client_id](const Status& status) {
        status ? later->Reply({{"msgId", id}}) : later->Refuse(status.error());
      });
  return {};
}

}  // namespace settle::remoting
