#include "http_client/reply_parser.h"

#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include <limits>
#include <optional>

namespace settle::http_client {

namespace beast = boost::beast;

struct ReplyParser::Parts {
  std::optional<beast::http::response_parser<beast::http::buffer_body>> parser;
  std::string input;
  size_t max_body_bytes = 0;
  Reply reply;

  void Restart() {
    parser.emplace();
    parser->header_limit(kMaxReplyHeaderBytes);
    parser->body_limit(std::numeric_limits<uint64_t>::max());
    parser->eager(true);
  }

  // The body is given no more room than there is input, whatever length it claims.
  beast::error_code Parse() {
    const size_t kept = reply.body.size();
    reply.body.resize(std::min(kept + input.size(), max_body_bytes));
    auto& room = parser->get().body();
    room.data = reply.body.data() + kept;
    room.size = reply.body.size() - kept;
    beast::error_code fault;
    input.erase(0, parser->put(boost::asio::buffer(input), fault));
    reply.body.resize(reply.body.size() - room.size);
    return fault;
  }
};

ReplyParser::ReplyParser() : parts_(std::make_unique<Parts>()) {}
ReplyParser::~ReplyParser() = default;

void ReplyParser::Expect(size_t max_body_bytes) {
  parts_->input.clear();
  parts_->max_body_bytes = max_body_bytes;
  parts_->reply = {};
  parts_->Restart();
}

ReplyParser::State ReplyParser::Add(std::string_view bytes) {
  auto& [parser, input, max_body_bytes, reply] = *parts_;
  if (bytes.empty()) {
    return parser->is_header_done() && parser->need_eof() && !parser->chunked() &&
                   !parser->content_length()
               ? State::kFinishedLast
               : State::kMalformed;
  }
  for (input += bytes; !input.empty();) {
    const beast::error_code fault = parts_->Parse();
    if (fault == beast::http::error::need_more) break;
    reply.cut_short = fault == beast::http::error::need_buffer;
    if (reply.cut_short) return State::kFinishedLast;
    if (fault) return State::kMalformed;
    if (!parser->is_done()) continue;
    if (parser->get().result_int() / 100 != 1) {
      return parser->keep_alive() && input.empty() ? State::kFinished : State::kFinishedLast;
    }
    parts_->Restart();
  }
  return input.size() > kMaxReplyHeaderBytes ? State::kMalformed : State::kUnfinished;
}

Reply ReplyParser::Take() {
  Reply& reply = parts_->reply;
  reply.status = static_cast<int>(parts_->parser->get().result_int());
  for (const auto& field : parts_->parser->get()) {
    reply.headers.push_back({std::string(field.name_string()), std::string(field.value())});
  }
  return std::move(reply);
}

}  // namespace settle::http_client
