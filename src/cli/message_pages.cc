#include "cli/message_pages.h"

#include <thread>

#include "api_client/client.h"
#include "base/base64.h"
#include "cli/printing.h"

namespace settle::cli {

Status ForEachMessage(const Remote& remote, boost::json::object query, uint64_t limit, bool follow,
                      const std::function<void(const boost::json::value&)>& take) {
  constexpr uint64_t kMostInPage = 1000;
  api_client::Client client = remote.Connect();
  for (uint64_t left = limit != 0 ? limit : UINT64_MAX; left > 0;) {
    query["limit"] = std::min(left, kMostInPage);
    const Result<boost::json::value> page = client.Get("/v1/messages" + QueryText(query));
    if (!page) {
      const Code code = page.error().code;
      const bool passing = code == Code::kUnavailable || code == Code::kUnknownOutcome;
      if (!follow || !passing || !query.contains("after")) return Fail(page.error());
      std::this_thread::sleep_for(1s);
      continue;
    }
    for (const boost::json::value& message : MemberList(*page, "messages")) take(message);
    left -= std::min<uint64_t>(left, MemberList(*page, "messages").size());
    SETTLE_TRY(FlushOutput());
    query["after"] = Member(*page, "next");
    if (Member(*page, "more") == true) continue;
    if (!follow) break;
    if (left > 0) std::this_thread::sleep_for(100ms);
  }
  return {};
}

Result<std::string> BodyOf(const boost::json::value& message) {
  if (const std::string error = MemberText(message, "body_error"); !error.empty()) {
    return Fail(Code::kBadMessage, "the body cannot be shown: {}", error);
  }
  if (Member(message, "body").is_string()) return MemberText(message, "body");
  return FromBase64(MemberText(message, "body_base64")).value_or("");
}

void AddSearchOptions(Command& command, const Members& query) {
  command.options.insert(
      command.options.begin(),
      {TextMember("--from", "WHEN", std::string(kWhenHelp), query, "from"),
       TextMember("--to", "WHEN", "Where to stop, in the same forms", query, "to"),
       TextMember("--filter", "EXPRESSION", "Tags joined by ||, or an SQL92 condition", query,
                  "filter")});
}

}  // namespace settle::cli
