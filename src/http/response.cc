#include "http/response.h"

#include <fmt/chrono.h>

#include <array>
#include <utility>

namespace settle::http {

std::string_view TitleOf(int status) {
  static constexpr auto kTitles = std::to_array<std::pair<int, std::string_view>>({
      {200, "OK"},
      {201, "Created"},
      {307, "Temporary Redirect"},
      {400, "Bad Request"},
      {401, "Unauthorized"},
      {403, "Forbidden"},
      {404, "Not Found"},
      {405, "Method Not Allowed"},
      {409, "Conflict"},
      {413, "Content Too Large"},
      {415, "Unsupported Media Type"},
      {422, "Unprocessable Content"},
      {429, "Too Many Requests"},
      {431, "Request Header Fields Too Large"},
      {501, "Not Implemented"},
      {503, "Service Unavailable"},
      {507, "Insufficient Storage"},
  });
  for (const auto& [known, title] : kTitles) {
    if (known == status) return title;
  }
  return "Internal Server Error";
}

std::string ResponseWriter::Encode(const Response& response, Framing framing, WallTime now) {
  const auto second = std::chrono::floor<std::chrono::seconds>(now);
  if (std::exchange(dated_at_, second) != second) {
    date_ = fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(second.time_since_epoch().count()));
  }
  constexpr size_t kUsualHeadBytes = 256;
  std::string out;
  out.reserve(kUsualHeadBytes + response.headers.size() + response.body.size());
  const auto add = [&out](const auto&... parts) { (out.append(parts), ...); };

  add("HTTP/1.1 ", std::to_string(response.status), " ", TitleOf(response.status), "\r\n");
  add("Date: ", date_, "\r\n");
  add("Content-Type: ", response.content_type, "\r\n");
  add("Content-Length: ", std::to_string(response.body.size()), "\r\n");
  // Replies hold users' text, which a browser must neither keep nor take for a script.
  if (!framing.is_post) add("Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n");
  if (!framing.keep_alive) add("Connection: close\r\n");
  if (framing.keep_alive && framing.is_http_1_0) add("Connection: keep-alive\r\n");
  out.append(response.headers).append("\r\n");
  if (!framing.head_only) out += response.body;
  return out;
}

}  // namespace settle::http
