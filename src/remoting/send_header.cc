#include "remoting/send_header.h"

namespace settle::remoting {

Result<SendHeader> ReadSendHeader(Call& call, bool short_names) {
  wire::FieldReader& in = call.fields;
  const auto name = [short_names](std::string_view letter, std::string_view in_full) {
    return short_names ? letter : in_full;
  };
  SendHeader header{
      .request =
          {
              .topic = in.Text(name("b", "topic")),
              .queue = in.Number<int32_t>(name("e", "queueId")),
              .queues_if_new =
                  in.OptionalNumber<int32_t>(name("d", "defaultTopicQueueNums")).value_or(0),
              .system_flags = in.Number<int32_t>(name("f", "sysFlag")),
              .born_at = FromMillis(in.Number<int64_t>(name("g", "bornTimestamp"))),
              .born_host = call.connection().peer(),
              .reconsume_count =
                  in.OptionalNumber<int32_t>(name("j", "reconsumeTimes")).value_or(0),
              .max_retries = in.OptionalNumber<int32_t>(name("l", "maxReconsumeTimes")),
              .batch = in.Flag(name("m", "batch"), false),
          },
      .whole = {
          .user_flag = in.Number<int32_t>(name("h", "flag")),
          .body = call.body,
          .properties = in.OptionalText(name("i", "properties")),
      }};
  SETTLE_TRY(in.status());
  return header;
}

}  // namespace settle::remoting
