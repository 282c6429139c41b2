#include "broker/attributes.h"

#include "base/durations.h"
#include "base/text.h"

namespace settle::broker {
namespace {

tl::unexpected<Error> BadAttribute(const AttributeEdit& edit, std::string_view expected) {
  return Fail(Code::kInvalid, "attribute {} is {}, but must be {}", Quoted(edit.name),
              Quoted(edit.value.value_or("")), expected);
}

Result<std::optional<Duration>> DurationIn(const AttributeEdit& edit) {
  if (!edit.value) return std::nullopt;
  if (const std::optional<Duration> time = ParseDuration(*edit.value)) return time;
  return BadAttribute(edit, kDurationForms);
}

Result<std::optional<Duration>> HoursIn(const AttributeEdit& edit) {
  if (!edit.value || edit.value == "-1") return std::nullopt;
  const bool whole = ParseNumber<uint32_t>(*edit.value).has_value();
  if (const auto time = ParseDuration(*edit.value + "h"); whole && time) return time;
  return BadAttribute(edit, "a whole number of hours, or -1 for the default");
}

Result<std::vector<Duration>> ScheduleIn(const AttributeEdit& edit) {
  std::vector<Duration> schedule;
  if (!edit.value) return schedule;
  for (std::string_view rest = Trim(*edit.value); !rest.empty(); rest = Trim(rest)) {
    const std::optional<Duration> wait = ParseDuration(TakeUntil(rest, " "));
    if (!wait) return BadAttribute(edit, "waits separated by spaces, such as 1s 30s 10m");
    schedule.push_back(*wait);
  }
  return schedule;
}

Result<ImpliedKey> ImpliedKeyIn(const AttributeEdit& edit) {
  if (!edit.value) return ImpliedKey::kNone;
  if (edit.value == "id") return ImpliedKey::kMessageId;
  if (edit.value == "keys") return ImpliedKey::kKeys;
  return BadAttribute(edit, "id or keys");
}

Status KeepAttribute(Attributes& attributes, const AttributeEdit& edit) {
  if (edit.name.empty()) return Fail(Code::kInvalid, "an attribute has no name");
  if (edit.value) {
    attributes[edit.name] = *edit.value;
  } else {
    attributes.erase(edit.name);
  }
  return {};
}

}  // namespace

Status EditAttribute(TopicConfig& config, const AttributeEdit& edit) {
  if (!edit.value && !config.attributes.contains(edit.name)) return {};
  // The first two are names for one setting.
  if (edit.name == "retention") {
    SETTLE_ASSIGN(config.retention, DurationIn(edit));
    config.attributes.erase("reserve.time");
  } else if (edit.name == "reserve.time") {
    SETTLE_ASSIGN(config.retention, HoursIn(edit));
    config.attributes.erase("retention");
  } else if (edit.name == "max.age") {
    // Zero means "no limit" to many people, and here it would drop every message unread.
    SETTLE_ASSIGN(config.max_age, DurationIn(edit));
    if (config.max_age == 0ms) return BadAttribute(edit, "above zero");
  } else if (edit.name == "max.bytes") {
    config.max_bytes = ParseNumber<uint64_t>(edit.value.value_or(""));
    if (edit.value && config.max_bytes.value_or(0) == 0) {
      return BadAttribute(edit, "a whole number above zero");
    }
  } else if (edit.name == "idempotency.key") {
    SETTLE_ASSIGN(config.implied_key, ImpliedKeyIn(edit));
  } else if (edit.name == "idempotency.window") {
    SETTLE_ASSIGN(config.key_window, DurationIn(edit));
    if (config.key_window == 0ms) return BadAttribute(edit, "above zero");
  }
  return KeepAttribute(config.attributes, edit);
}

Status EditAttribute(GroupConfig& config, const AttributeEdit& edit) {
  if (!edit.value && !config.attributes.contains(edit.name)) return {};
  if (edit.name == "retry.override") {
    config.overrides_clients = edit.value == "true";
    if (edit.value && edit.value != "true" && edit.value != "false") {
      return BadAttribute(edit, "true or false");
    }
  } else if (edit.name == kRetryScheduleAttribute) {
    SETTLE_ASSIGN(config.retry_schedule, ScheduleIn(edit));
  }
  return KeepAttribute(config.attributes, edit);
}

}  // namespace settle::broker
