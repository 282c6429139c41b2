#include "remoting/handlers.h"

namespace settle::remoting {
namespace {

// Why Settle does not serve a request that RocketMQ's tools can send. Empty for any other.
std::string_view WhyUnserved(int32_t code) {
  const auto among = [code](std::initializer_list<int32_t> codes) {
    return std::ranges::count(codes, code) > 0;
  };
  const auto between = [code](int32_t first, int32_t last) {
    return code >= first && code <= last;
  };
  if (among({25, 318})) {
    return "its settings cannot be changed over the network; change its flags or config file, and "
           "restart it";
  }
  if (between(50, 54) || between(3001, 3010)) {
    return "its users and their rights are managed with `settle user`";
  }
  if (among({103, 104, 217, 322}) || between(901, 908) || between(1001, 1013)) {
    return "its replicas are managed with `settle cluster`, and other brokers cannot join it";
  }
  if (code == 513) return "it has no static topics, which spread one topic over brokers";
  if (among({306, 316, 329})) {
    return "it cleans by itself, and never takes what a group still needs; to free space, lower a "
           "topic's retention, max.age or max.bytes";
  }
  if (among({321, 354, 355, 200056}) || between(2001, 2004) || code == 5001) {
    return "that concerns RocketMQ's own storage files, and it has none of those";
  }
  if (among({301, 302})) return "it runs no client's code; use an SQL92 filter";
  if (code == 353) return "it forbids reading by group or by topic, but not by both at once";
  return {};
}

}  // namespace

Status RefuseUnserved(Call& call) {
  const std::string_view why = WhyUnserved(call.header.code);
  return Fail(Code::kUnsupported, "Settle does not serve request code {}{}{}", call.header.code,
              why.empty() ? "" : ": ", why);
}

}  // namespace settle::remoting
