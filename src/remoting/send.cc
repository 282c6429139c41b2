#include "remoting/handlers.h"
#include "remoting/send_header.h"
#include "wire/properties.h"

namespace settle::remoting {

Status HandleSend(Call& call) {
  const bool short_names = call.header.code != Raw(wire::RequestCode::kSend);
  SETTLE_ASSIGN(SendHeader header, ReadSendHeader(call, short_names));
  broker::SendRequest& request = header.request;
  std::vector<wire::BatchEntry> batch;
  if (request.batch) {
    SETTLE_ASSIGN(batch, wire::DecodeBatch(call.body));
    request.messages = batch;
    request.batch_properties = header.whole.properties;
  } else {
    request.messages = {&header.whole, 1};
  }

  SETTLE_ASSIGN(const broker::Sent sent, call.node().ledger.Decide([&](const auto& decision) {
    return broker::Send(decision, request);
  }));

  std::string ids;
  for (const Position position : sent.positions) {
    if (!ids.empty()) ids += ',';
    wire::AppendOffsetId(ids, call.connection().store_host(), position);
  }
  call.Reply({{"msgId", ids},
              {"queueId", wire::Digits(sent.queue)},
              {"queueOffset", wire::Digits(sent.offset)},
              {wire::property::kRegion, broker::kRegion},
              {wire::property::kTraceOn, "true"}});
  return {};
}

}  // namespace settle::remoting
