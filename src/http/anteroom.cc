#include "http/anteroom.h"

#include "base/text.h"
#include "http/probes.h"
#include "watch/cluster_watch.h"
#include "watch/standard_metrics.h"

namespace settle::http {

net::Stream::Progress Anteroom::Consume(std::string_view input) {
  constexpr size_t kLongestProbe = 256;
  if (input.size() < kLongestProbe && input.find('\n') == std::string_view::npos) return {};
  std::string_view line = input.substr(0, kLongestProbe);
  const std::string_view method = TakeUntil(line, " ");
  const std::string_view path = line.substr(0, line.find_first_of("? "));
  if (const std::optional<Response> response =
          Answer(method == "GET" || method == "HEAD" ? path : "")) {
    Output() += ResponseWriter().Encode(*response, {.head_only = method == "HEAD"}, clock_.Wall());
    Finish();
  } else {
    pass_on_(Release(input));
  }
  return {input.size()};
}

std::optional<Response> Anteroom::Answer(std::string_view path) const {
  if (path == "/healthz") return ProbeResponse({});
  if (path == "/readyz") return ProbeResponse(member_.CheckReady());
  if (path == "/metrics") {
    watch::Exposition out;
    watch::ExposeProcess(out);
    watch::ExposeMember(member_, out);
    return Response{.content_type = watch::Exposition::kContentType, .body = out.Take()};
  }
  if (pass_on_) return std::nullopt;
  const Status ready = member_.CheckReady();
  return ProbeResponse(ready ? Fail(Code::kUnavailable, "the leader is not serving yet") : ready);
}

}  // namespace settle::http
