#include "http/fields.h"

#include <boost/json/parse.hpp>
#include <boost/json/parser.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace settle::http {
namespace {

// Takes one value from the front of `text`, which must be valid JSON, and the mark after it.
std::string_view TakeJsonValue(std::string_view& text) {
  json::error_code error;
  const std::string_view value = text.substr(0, json::parser().write_some(text, error));
  text = Trim(text.substr(value.size()));
  text.remove_prefix(std::min<size_t>(1, text.size()));
  return Trim(value);
}

}  // namespace

Result<Fields> Fields::OfBody(std::string_view body) {
  Fields fields;
  fields.body_ = Trim(body);
  if (fields.body_.empty()) return fields;
  if (body.size() > kMaxJsonBytes) {
    return Fail(Code::kInvalid, "field 'body' is {} bytes; the limit for JSON is {}", body.size(),
                kMaxJsonBytes);
  }
  json::error_code error;
  json::value document = json::parse(body, error);
  if (error) return Fail(Code::kInvalid, "field 'body' is not JSON: {}", error.message());
  if (!document.is_object()) return Fail(Code::kInvalid, "field 'body' must be a JSON object");
  fields.members_ = std::move(document.get_object());
  return fields;
}

Fields Fields::OfQuery(const Target& target) {
  Fields fields;
  fields.from_query_ = true;
  for (const auto& [name, value] : target.query) {
    fields.members_.emplace(name, json::array()).first->value().get_array().emplace_back(value);
  }
  return fields;
}

const json::value* Fields::Find(std::string_view name) {
  if (std::ranges::count(asked_, name) == 0) asked_.push_back(name);
  const json::value* value = members_.if_contains(name);
  return value != nullptr && value->is_null() ? nullptr : value;
}

const json::value* Fields::FindOne(std::string_view name) {
  const json::value* value = Find(name);
  if (value == nullptr || !from_query_) return value;
  if (value->get_array().size() > 1) Reject(name, "given only once");
  return &value->get_array().front();
}

std::optional<int64_t> Fields::NumberIn(const json::value& value) const {
  if (from_query_) return ParseNumber<int64_t>(value.get_string());
  return value.is_int64() ? std::optional(value.get_int64()) : std::nullopt;
}

void Fields::Reject(std::string_view name, std::string_view expected) {
  if (status_) status_ = Fail(Code::kInvalid, "field '{}' must be {}", name, expected);
}

std::string_view Fields::Text(std::string_view name) {
  const std::string_view text = OptionalText(name);
  if (text.empty()) Reject(name, "given");
  return text;
}

std::string_view Fields::OptionalText(std::string_view name) {
  const json::value* value = FindOne(name);
  if (value == nullptr) return {};
  if (value->is_string()) return value->get_string();
  Reject(name, "a string");
  return {};
}

std::vector<std::string_view> Fields::Texts(std::string_view name) {
  std::vector<std::string_view> texts;
  const json::value* value = Find(name);
  if (value == nullptr) return texts;
  if (value->is_array() && std::ranges::all_of(value->get_array(), &json::value::is_string)) {
    for (const json::value& text : value->get_array()) texts.emplace_back(text.get_string());
  } else {
    Reject(name, "an array of strings");
  }
  return texts;
}

std::optional<bool> Fields::Flag(std::string_view name) {
  const json::value* value = FindOne(name);
  if (value == nullptr) return std::nullopt;
  if (value->is_bool()) return value->get_bool();
  if (from_query_ && (*value == "true" || *value == "false")) return *value == "true";
  Reject(name, "true or false");
  return std::nullopt;
}

std::optional<int64_t> Fields::Number(std::string_view name, int64_t least, int64_t most) {
  const json::value* value = FindOne(name);
  if (value == nullptr) return std::nullopt;
  const std::optional<int64_t> number = NumberIn(*value);
  if (number >= least && number <= most) return number;
  Reject(name, fmt::format("a whole number from {} to {}", least, most));
  return std::nullopt;
}

std::optional<Duration> Fields::Millis(std::string_view name) {
  const json::value* value = FindOne(name);
  if (value == nullptr) return std::nullopt;
  // Far past any limit, but too small to overflow.
  constexpr int64_t kBound = int64_t{1} << 50;
  const std::optional<int64_t> millis = NumberIn(*value);
  if (millis > -kBound && millis < kBound) return Duration(*millis);
  Reject(name, "a whole number of milliseconds, within its limit");
  return std::nullopt;
}

std::optional<std::string_view> Fields::Verbatim(std::string_view name) {
  std::optional<std::string_view> found;
  if (Find(name) == nullptr) return found;
  for (std::string_view rest = body_.substr(1); !rest.empty();) {
    json::error_code error;
    const json::value key = json::parse(TakeJsonValue(rest), error);
    const std::string_view value = TakeJsonValue(rest);
    if (key.is_string() && key.get_string() == name) found = value;
  }
  return found;
}

Status Fields::Finish() const {
  for (const auto& member : members_) {
    if (std::ranges::count(asked_, std::string_view(member.key())) > 0) continue;
    return Fail(Code::kInvalid, "field {} is not known; this request takes {}",
                Quoted(member.key()),
                asked_.empty() ? "none" : fmt::to_string(fmt::join(asked_, ", ")));
  }
  return status_;
}

}  // namespace settle::http
