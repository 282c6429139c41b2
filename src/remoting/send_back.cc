#include "broker/groups.h"
#include "remoting/handlers.h"

namespace settle::remoting {

Status HandleSendBack(Call& call) {
  wire::FieldReader& in = call.fields;
  const std::string_view group_name = in.Text("group");
  const Position message{in.Number<uint64_t>("offset")};
  const broker::SendBackRequest request{
      .delay_level = in.Number<int32_t>("delayLevel"),
      .max_retries = in.OptionalNumber<int32_t>("maxReconsumeTimes"),
      .store_host = call.connection().store_host(),
      .user = std::string(call.caller.name())};
  SETTLE_TRY(in.status());

  node::Node& node = call.node();
  SETTLE_ASSIGN(const broker::Group* group, node.ledger.Decide([&](const auto& decision) {
    return broker::UseGroup(decision, group_name);
  }));
  node.send_backs.SendBack(group->id, message, request,
                           [later = call.Defer()](const Status& status) { later->Finish(status); });
  return {};
}

}  // namespace settle::remoting
