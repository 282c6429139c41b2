#include "broker/topics.h"

#include "remoting/handlers.h"
#include "remoting/permissions.h"

namespace settle::remoting {

Status HandlePutTopic(Call& call) {
  wire::FieldReader& in = call.fields;
  const auto perm = in.Number<uint8_t>("perm");
  const broker::TopicConfig config{.name = std::string(in.Text("topic")),
                                   .read_queues = in.Number<int32_t>("readQueueNums"),
                                   .write_queues = in.Number<int32_t>("writeQueueNums"),
                                   .readable = (perm & kPermRead) != 0,
                                   .writable = (perm & kPermWrite) != 0};
  SETTLE_TRY(in.status());
  SETTLE_TRY(call.node().ledger.Decide(
      [&config](const auto& decision) { return broker::SaveTopic(decision, config); }));
  call.Reply();
  return {};
}

}  // namespace settle::remoting
