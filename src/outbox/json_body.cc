#include "outbox/json_body.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/base64.h"

namespace settle::outbox {
namespace {

bool IsJson(std::string_view text) {
  boost::json::error_code error;
  boost::json::parse(text, error);
  return !error;
}

std::string StringOf(std::string_view text) {
  return boost::json::serialize(boost::json::string_view(text));
}

std::optional<std::string> JsonOf(const sql::Cell& cell) {
  using enum sql::Kind;
  if (cell.null) return "null";
  if (cell.kind == kBoolean) return cell.text == "t" || cell.text == "\x01" ? "true" : "false";
  if (cell.kind == kBytes) return StringOf(ToBase64(cell.text));
  if (cell.kind == kJson) return std::string(cell.text);
  // NaN and its like become text.
  if ((cell.kind == kInteger || cell.kind == kDecimal) && IsJson(cell.text)) {
    return std::string(cell.text);
  }
  std::string text = StringOf(cell.text);
  return IsJson(text) ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace

Status JsonBody::Add(std::string_view name, const sql::Cell& cell) {
  const std::optional<std::string> value = JsonOf(cell);
  if (!value) return Fail(Code::kBadMessage, "its text for {} is not UTF-8", Quoted(name));
  text_.append(text_.size() > 1 ? "," : "").append(StringOf(name)).append(":").append(*value);
  return {};
}

}  // namespace settle::outbox
