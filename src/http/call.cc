#include "http/call.h"

#include <algorithm>

#include "base/check.h"
#include "base/text.h"

namespace settle::http {

std::function<void(const Status&)> Responder::DeferFinish() const {
  return [later = Defer()](const Status& status) {
    status ? later.Reply({}) : later.Refuse(status.error());
  };
}

std::string_view Call::Part(std::string_view name) const {
  std::string_view pattern = pattern_.substr(1);
  const auto found = std::ranges::find_if(target_.path, [&](const std::string& /*segment*/) {
    const std::string_view part = TakeUntil(pattern, "/");
    return part.starts_with('{') && part.substr(1, part.size() - 2) == name;
  });
  SETTLE_CHECK(found != target_.path.end());
  return *found;
}

}  // namespace settle::http
