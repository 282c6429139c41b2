#include "broker/recall_handle.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/base64.h"
#include "base/text.h"

namespace settle::broker {

std::string RecallHandle::ToText(std::string_view broker_name) const {
  const std::string words =
      fmt::format("v1 {} {} {} {} {} {}", topic, broker_name, ToMillis(timer.due), client_id,
                  Raw(message), Raw(timer.set_at));
  std::string text = ToBase64(words);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::optional<RecallHandle> RecallHandle::FromText(std::string_view url_safe) {
  std::string text(url_safe);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  const std::string decoded = FromBase64(text).value_or("");

  // The client's id may have spaces in it, so our two words are taken from the end.
  std::string_view words = decoded;
  const auto take_last = [&words] {
    const size_t space = words.rfind(' ');
    const std::string_view last = words.substr(space + 1);
    words = words.substr(0, space);
    return ParseNumber<uint64_t>(last);
  };
  const std::optional<uint64_t> set_at = take_last();
  const std::optional<uint64_t> message = take_last();
  const std::string_view version = TakeUntil(words, " ");
  const std::string_view topic = TakeUntil(words, " ");
  TakeUntil(words, " ");
  const std::optional<int64_t> due = ParseNumber<int64_t>(TakeUntil(words, " "));
  if (version != "v1" || !due || !message || !set_at) return std::nullopt;
  return RecallHandle{std::string(topic),
                      std::string(words),
                      {FromMillis(*due), Position{*set_at}},
                      Position{*message}};
}

Result<RecallHandle> PresentRecallHandle(const State& state, std::string_view topic,
                                         std::string_view text) {
  const Topic* found = state.topics.Find(topic);
  if (found == nullptr) return Fail(Code::kNoTopic, "topic {} does not exist", Quoted(topic));
  if (!found->config.writable) return Fail(Code::kForbidden, "topic '{}' is not writable", topic);
  std::optional<RecallHandle> handle = RecallHandle::FromText(text);
  if (handle && handle->topic == topic) return std::move(*handle);
  return Fail(Code::kConflict, "that is not a recall handle of topic '{}'", topic);
}

}  // namespace settle::broker
