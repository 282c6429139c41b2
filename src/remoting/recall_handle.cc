#include "remoting/recall_handle.h"

#include <boost/beast/core/detail/base64.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace settle::remoting {

namespace base64 = boost::beast::detail::base64;

std::string RecallHandle::ToText(std::string_view broker_name) const {
  const std::string words =
      fmt::format("v1 {} {} {} {} {} {}", topic, broker_name, ToMillis(timer.due), client_id,
                  Raw(message), Raw(timer.set_at));
  std::string text(base64::encoded_size(words.size()), '\0');
  base64::encode(text.data(), words.data(), words.size());
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::optional<RecallHandle> RecallHandle::FromText(std::string_view url_safe) {
  std::string text(url_safe);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  std::string decoded(text.size(), '\0');
  decoded.resize(base64::decode(decoded.data(), text.data(), text.size()).first);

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

}  // namespace settle::remoting
