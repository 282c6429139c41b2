#include "cli/adoption_settings.h"

#include <algorithm>
#include <array>

#include "broker/names.h"
#include "cli/values.h"

namespace settle::cli {
namespace {

using outbox::Adoption;

struct AdoptionKey {
  std::string_view key;
  std::string Adoption::* member;
  bool is_status = false;  // A value of the status column, which need not be text.
};

constexpr auto kAdoptionKeys = std::to_array<AdoptionKey>({
    {"table", &Adoption::table},
    {"id_column", &Adoption::id_column},
    {"order_column", &Adoption::order_column},
    {"topic", &Adoption::topic},
    {"topic_column", &Adoption::topic_column},
    {"topic_prefix", &Adoption::topic_prefix},
    {"body_column", &Adoption::body_column},
    {"tag_column", &Adoption::tag_column},
    {"keys_column", &Adoption::keys_column},
    {"ordering_key_column", &Adoption::ordering_key_column},
    {"idempotency_key_column", &Adoption::idempotency_key_column},
    {"status_column", &Adoption::status_column},
    {"sent_at_column", &Adoption::sent_at_column},
    {"failures_column", &Adoption::failures_column},
    {"callback", &Adoption::callback},
    {"pending", &Adoption::pending, true},
    {"done", &Adoption::done, true},
    {"failed", &Adoption::failed, true},
});

Status CheckName(const ConfigEntry& entry) {
  SETTLE_TRY(CheckType(entry, ValueType::kText));
  if (!entry.text.empty() && EscapeControls(entry.text) == entry.text) return {};
  return Fail(Code::kInvalid, "{} {}", entry.key, MustBe(entry.text, "a name").value().message);
}

Status ReadFields(const ConfigEntry& entry, std::vector<Adoption::Field>& into) {
  if (entry.members.empty()) {
    return Fail(Code::kInvalid, R"(columns must be as ["order_id"] or {{ orderId = "order_id" }})");
  }
  for (const ConfigEntry& field : entry.members) {
    SETTLE_TRY(CheckName(field));
    const std::string& name = entry.type == ValueType::kTable ? field.key : field.text;
    if (std::ranges::count(into, name, &Adoption::Field::name) > 0) {
      return Fail(Code::kInvalid, "columns names {} twice", Quoted(name));
    }
    into.push_back({name, field.text});
  }
  return {};
}

Status ReadStatus(const ConfigEntry& entry, std::string& into) {
  if (entry.type == ValueType::kSwitch) {
    into = entry.text == "true" ? "1" : "0";  // Every database takes these for its booleans.
    return {};
  }
  if (entry.type != ValueType::kNumber) SETTLE_TRY(CheckType(entry, ValueType::kText));
  into = entry.text;
  return {};
}

Status CheckOneOf(std::initializer_list<bool> given, std::string_view keys, std::string_view why) {
  if (std::ranges::count(given, true) == 1) return {};
  return Fail(Code::kInvalid, "it needs exactly one of {}, to say {}", keys, why);
}

// Writing to a column that is sent would make the row look like a new one.
Status CheckNotSent(const Adoption& adoption, const std::string& written) {
  std::vector sent = {adoption.id_column,
                      adoption.topic_column,
                      adoption.body_column,
                      adoption.tag_column,
                      adoption.ordering_key_column,
                      adoption.keys_column,
                      adoption.idempotency_key_column};
  for (const Adoption::Field& field : adoption.fields) sent.push_back(field.column);
  if (written.empty() || std::ranges::count(sent, written) == 0) return {};
  return Fail(Code::kInvalid, "Settle writes to {}, so it cannot be sent too", Quoted(written));
}

}  // namespace

Status ReadAdoptionKey(const ConfigEntry& entry, std::vector<std::string_view> other_keys,
                       Adoption& into) {
  if (entry.key == "columns") return ReadFields(entry, into.fields);
  if (entry.key == "delete") {
    into.deletes = entry.text == "true";
    return CheckType(entry, ValueType::kSwitch);
  }
  const auto* known = std::ranges::find(kAdoptionKeys, entry.key, &AdoptionKey::key);
  if (known == kAdoptionKeys.end()) {
    other_keys.insert(other_keys.end(), {"columns", "delete"});
    for (const AdoptionKey& each : kAdoptionKeys) other_keys.push_back(each.key);
    return UnknownKey(entry, other_keys);
  }
  if (known->is_status) return ReadStatus(entry, into.*known->member);
  into.*known->member = entry.text;
  return CheckName(entry);
}

Status CheckAdoption(const Adoption& adoption) {
  if (adoption.table.empty()) {
    return Fail(Code::kInvalid, "it has keys for adopting a table, so it needs the key table");
  }
  SETTLE_TRY(CheckOneOf({!adoption.topic.empty(), !adoption.topic_column.empty()},
                        "topic and topic_column", "where a row goes"));
  SETTLE_TRY(CheckOneOf({!adoption.fields.empty(), !adoption.body_column.empty()},
                        "columns and body_column", "what the message is"));
  SETTLE_TRY(CheckOneOf(
      {!adoption.status_column.empty(), !adoption.sent_at_column.empty(), adoption.deletes},
      "status_column, sent_at_column and delete = true", "how a row is finished"));
  if (!adoption.topic.empty()) SETTLE_TRY(broker::CheckTopicName(adoption.topic));
  if (!adoption.callback.empty()) SETTLE_TRY(broker::CheckGroupName(adoption.callback));
  if (!adoption.topic_prefix.empty() && adoption.topic_column.empty()) {
    return Fail(Code::kInvalid, "topic_prefix needs topic_column");
  }
  if (!adoption.failures_column.empty() && adoption.callback.empty()) {
    return Fail(Code::kInvalid, "failures_column needs the callback whose failures it counts");
  }
  if (adoption.pending == adoption.done || adoption.pending == adoption.failed) {
    return Fail(Code::kInvalid, "done and failed must differ from pending, which is {}",
                Quoted(adoption.pending));
  }
  for (const std::string& written :
       {adoption.status_column, adoption.sent_at_column, adoption.failures_column}) {
    SETTLE_TRY(CheckNotSent(adoption, written));
  }
  return {};
}

}  // namespace settle::cli
