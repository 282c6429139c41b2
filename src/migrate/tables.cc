#include "migrate/tables.h"

#include <boost/json/parse.hpp>

#include <algorithm>
#include <exception>

#include "base/bytes.h"
#include "base/text.h"
#include "sdk/loose_json.h"
#include "sdk/route.h"
#include "wire/json_body.h"
#include "wire/retry_policy.h"

namespace settle::migrate {
namespace {

namespace json = boost::json;

// Calls read(document), which throws if that has the wrong shape.
Status ReadTable(std::string_view what, std::string_view body, auto read) {
  try {
    read(json::parse(sdk::QuoteNumericKeys(body)));
    return {};
  } catch (const std::exception& error) {
    return Fail(Code::kCorrupt, "its {} cannot be read: {}", what, error.what());
  }
}

// RocketMQ leaves out a table that it has none of.
const json::object& TableIn(const json::value& document, std::string_view name) {
  static const json::object kNone;
  const json::value* table = document.as_object().if_contains(name);
  return table != nullptr && !table->is_null() ? table->as_object() : kNone;
}

// Within bounds that leave room for sums.
int64_t BoundedNumber(const json::value& value) {
  return std::clamp<int64_t>(value.to_number<int64_t>(), -1, int64_t{1} << 60);
}

Offsets OffsetsIn(const json::object& table) {
  Offsets offsets;
  for (const auto& entry : table) {
    const int32_t queue = ParseNumber<int32_t>(entry.key()).value();
    if (const int64_t offset = BoundedNumber(entry.value()); offset >= 0) offsets[queue] = offset;
  }
  return offsets;
}

std::map<std::string, std::string> AttributesIn(const json::value& config) {
  std::map<std::string, std::string> attributes;
  for (const auto& entry : TableIn(config, "attributes")) {
    // That is how fastjson writes a map that it has met before, which is the shared empty one.
    if (entry.key() != "$ref") attributes[entry.key()] = entry.value().as_string();
  }
  return attributes;
}

SourceTopic TopicIn(const json::value& config) {
  const auto count = [&config](std::string_view name) {
    return std::clamp(config.at(name).to_number<int32_t>(), 0, sdk::kMaxQueuesPerBroker);
  };
  const auto permissions = config.at("perm").to_number<int32_t>();
  return {.read_queues = count("readQueueNums"),
          .write_queues = count("writeQueueNums"),
          .readable = (permissions & sdk::kMayRead) != 0,
          .writable = (permissions & sdk::kMayWrite) != 0,
          .attributes = AttributesIn(config)};
}

Result<wire::ImportedGroup> GroupIn(std::string_view name, const json::value& config) {
  Status status;
  const wire::JsonObject members(config, status);
  wire::ImportedGroup group{.name = std::string(name),
                            .enabled = members.Flag("consumeEnable", true),
                            .may_broadcast = members.Flag("consumeBroadcastEnable", true),
                            .orderly = members.Flag("consumeMessageOrderly", false),
                            .attributes = AttributesIn(config)};
  if (members.Has("retryMaxTimes")) group.max_retries = std::max(members.Int32("retryMaxTimes"), 0);
  if (members.Has("groupRetryPolicy")) {
    SETTLE_ASSIGN(group.retry_schedule, wire::ReadRetryPolicy(members.Object("groupRetryPolicy")));
  }
  SETTLE_TRY(status);
  return group;
}

// A grant lists its messages by their distance from the first, and has a bit for each that is done.
void ReadGrant(const json::value& entry, Delivery delivery, LeaseBook& into) {
  const QueueOffset first = BoundedNumber(entry.at("so"));
  const auto done = static_cast<uint64_t>(entry.at("bm").to_number<int32_t>());
  const json::value* distances = entry.as_object().if_contains("d");
  const bool listed =
      distances != nullptr && distances->is_array() && !distances->get_array().empty();
  const int count = std::min<int>(entry.at("n").to_number<int8_t>(), 32);
  for (int index = 0; index < count; ++index) {
    if ((done >> index & 1) != 0) continue;
    delivery.offset = first + (listed ? BoundedNumber(distances->at(index)) : index);
    into.granted[delivery] = delivery.at + Duration(BoundedNumber(entry.at("it")));
  }
}

}  // namespace

Status ReadSettings(std::string_view body, SourceBroker& into) {
  while (!body.empty()) {
    std::string_view line = TakeUntil(body, "\n");
    const std::string_view key = TakeUntil(line, "=");
    into.settings[std::string(key)] = Trim(line);
  }
  return {};
}

Status ReadTopics(std::string_view body, SourceBroker& into) {
  return ReadTable("topics", body, [&into](const json::value& document) {
    for (const auto& entry : document.at("topicConfigTable").as_object()) {
      SourceTopic& topic = into.topics[entry.key()] = TopicIn(entry.value());
      topic.is_static = TableIn(document, "topicQueueMappingDetailMap").contains(entry.key());
    }
  });
}

Status ReadGroups(std::string_view body, SourceBroker& into) {
  Status status;
  SETTLE_TRY(ReadTable("groups", body, [&](const json::value& document) {
    for (const auto& entry : document.at("subscriptionGroupTable").as_object()) {
      if (const auto group = GroupIn(entry.key(), entry.value())) {
        into.groups[entry.key()] = *group;
      } else {
        status = Fail(Code::kCorrupt, "group {}: {}", Quoted(entry.key()), group.error().message);
      }
    }
  }));
  return status;
}

Status ReadOffsets(std::string_view body, SourceBroker& into) {
  return ReadTable("groups' offsets", body, [&into](const json::value& document) {
    for (const auto& entry : document.at("offsetTable").as_object()) {
      std::string_view group = entry.key();
      const std::string_view topic = TakeUntil(group, "@");
      into.progress.offsets[{std::string(group), std::string(topic)}] =
          OffsetsIn(entry.value().as_object());
    }
  });
}

Status ReadDelayOffsets(std::string_view body, SourceBroker& into) {
  return ReadTable("delays' offsets", body, [&into](const json::value& document) {
    into.progress.delay_offsets = OffsetsIn(document.at("offsetTable").as_object());
  });
}

Status ReadConsumeModes(std::string_view body, SourceBroker& into) {
  if (body.empty()) return {};
  return ReadTable("groups' modes", body, [&into](const json::value& document) {
    for (const auto& topic : TableIn(document, "messageRequestModeMap")) {
      for (const auto& group : topic.value().as_object()) {
        if (group.value().at("mode") == "POP") into.by_lease.insert({group.key(), topic.key()});
      }
    }
  });
}

Status ReadTimerCheckpoint(std::string_view body, SourceBroker& into) {
  if (body.empty()) return {};
  ByteReader in(body);
  into.progress.timers_due_before = FromMillis(in.Int<int64_t>());
  in.Int<int64_t>();
  into.progress.timers_set_before = in.Int<int64_t>();
  return in.ok() ? Status() : Fail(Code::kCorrupt, "its timers' checkpoint is cut short");
}

Result<Names> ReadMembers(std::string_view body) {
  Names members;
  if (body.empty()) return members;
  SETTLE_TRY(ReadTable("consumers", body, [&members](const json::value& document) {
    for (const json::value& member : document.at("connectionSet").as_array()) {
      members.emplace(member.at("clientId").as_string());
    }
  }));
  return members;
}

Result<Names> ReadProducerGroups(std::string_view body) {
  Names groups;
  if (body.empty()) return groups;
  SETTLE_TRY(ReadTable("producers", body, [&groups](const json::value& document) {
    for (const auto& group : TableIn(document, "data")) {
      if (!group.value().as_array().empty()) groups.emplace(group.key());
    }
  }));
  return groups;
}

Status ReadLeaseEntry(std::string_view tag, std::string_view body, LeaseBook& into) {
  return ReadTable("record of a POP", body, [&](const json::value& entry) {
    Delivery delivery{
        .reading = {std::string(entry.at("c").as_string()), std::string(entry.at("t").as_string())},
        .queue = entry.at("q").to_number<int32_t>(),
        .at = FromMillis(BoundedNumber(entry.at("pt")))};
    if (tag == "ck") return ReadGrant(entry, delivery, into);
    const json::array offsets =
        tag == "bAck" ? entry.at("aol").as_array() : json::array{entry.at("ao")};
    for (const json::value& offset : offsets) {
      delivery.offset = BoundedNumber(offset);
      into.acknowledged.insert(delivery);
    }
  });
}

}  // namespace settle::migrate
