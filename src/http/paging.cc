#include "http/paging.h"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include <limits>

namespace settle::http {

size_t ReadLimit(Fields& fields) { return fields.Number("limit", 1, 1000).value_or(100); }

uint64_t ReadFirstNumber(Fields& fields) {
  return fields.Number("after", 0, std::numeric_limits<int64_t>::max() - 1).value_or(-1) + 1;
}

void ReplyWithPage(const Responder& responder, json::array entries, std::string_view cursor,
                   size_t limit, bool more) {
  Response response;
  if (more && !entries.empty()) {
    const std::string_view last = entries.back().at(cursor).as_string();
    response.headers = fmt::format("Link: <?after={}&limit={}>; rel=\"next\"\r\n",
                                   boost::urls::encode(last, boost::urls::unreserved_chars), limit);
  }
  response.body = ToText(json::value(std::move(entries)));
  responder.Send(response);
}

}  // namespace settle::http
