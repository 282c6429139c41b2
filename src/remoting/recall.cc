#include "broker/recall_handle.h"
#include "remoting/handlers.h"

namespace settle::remoting {

Status HandleRecall(Call& call) {
  const std::string_view topic = call.fields.Text("topic");
  const std::string_view text = call.fields.Text("recallHandle");
  SETTLE_TRY(call.fields.status());
  SETTLE_ASSIGN(const broker::RecallHandle handle,
                broker::PresentRecallHandle(call.node().ledger.state(), topic, text));

  call.node().timers.Recall(
      handle.topic, handle.timer, handle.message,
      [later = call.Defer(handle.client_id.size()), id = handle.client_id](const Status& status) {
        status ? later->Reply({{"msgId", id}}) : later->Refuse(status.error());
      });
  return {};
}

}  // namespace settle::remoting
