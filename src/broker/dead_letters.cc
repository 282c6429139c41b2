#include "broker/dead_letters.h"

#include "base/counted.h"
#include "broker/names.h"
#include "broker/sources.h"
#include "broker/storing.h"
#include "broker/topics.h"
#include "wire/edited_message.h"

namespace settle::broker {
namespace {

std::string Explain(const WhyDead& why, int32_t failures) {
  if (why.reason == ParkedEntry::Reason::kMisrouted) {
    return "the member that reads its queue filters it out, but another wants it";
  }
  if (why.reason == ParkedEntry::Reason::kSkipped) {
    return "it held up its queue, so a person moved the group on";
  }
  if (why.reason == ParkedEntry::Reason::kUnreadable) {
    return fmt::format("its reader takes only plain bodies, and {}", why.last_failure);
  }
  return fmt::format("the group gave up after {}{}{}", Counted(failures, "failure"),
                     why.last_failure.empty() ? "" : "; the last: ", why.last_failure);
}

}  // namespace

Status ParkDeadLetter(const Decision& decision, const Group& group, wire::Message& message,
                      const WhyDead& why) {
  SETTLE_TRY(CheckRoomToCopy(decision.headroom));
  SETTLE_ASSIGN(const Topic* topic, UseTopic(decision, DeadLetterTopicOf(group.config.name)));
  wire::EditedMessage letter(message);
  letter.SetIfMissing(wire::property::kOriginalTopic, message.topic);
  letter.message.queue = 0;
  Enqueue(decision, *topic, letter.message);

  ParkWithRow(
      decision, group, letter.message,
      {.reason = why.reason,
       .parked_at = decision.now,
       .topic = std::string(wire::OriginalTopic(letter.message)),
       .group = group.config.name,
       .detail = Explain(why, message.reconsume_count),
       .message_id = std::string(wire::FindProperty(message.properties, wire::property::kClientId)),
       .message = HoldOn(letter.message),
       .by_lease = why.by_lease});
  letter.message.properties = message.properties;
  message = letter.message;
  return {};
}

}  // namespace settle::broker
