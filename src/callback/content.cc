#include "callback/content.h"

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/locale/utf.hpp>

#include <algorithm>

#include "base/text.h"
#include "callback/form.h"
#include "wire/compression.h"
#include "wire/properties.h"

namespace settle::callback {
namespace {

constexpr std::string_view kFormType = "application/x-www-form-urlencoded";
constexpr size_t kMaxTypeBytes = 256;

bool IsJsonDocument(std::string_view body) {
  if (!Trim(body).starts_with('{') && !Trim(body).starts_with('[')) return false;
  boost::json::monotonic_resource memory;
  boost::json::error_code fault;
  boost::json::parse(body, fault, &memory);
  return !fault;
}

bool IsText(std::string_view body) {
  namespace utf = boost::locale::utf;
  for (const auto* next = body.begin(); next != body.end();) {
    const utf::code_point point = utf::utf_traits<char>::decode(next, body.end());
    if (point == 0 || point == utf::illegal || point == utf::incomplete) return false;
  }
  return true;
}

bool CanBeType(std::string_view text) {
  const auto printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
  return !text.empty() && text.size() <= kMaxTypeBytes && std::ranges::all_of(text, printable);
}

std::string_view GuessType(std::string_view body) {
  if (IsJsonDocument(body)) return "application/json";
  return IsText(body) ? "text/plain; charset=utf-8" : "application/octet-stream";
}

}  // namespace

Result<Content> ContentOf(const wire::Message& message, bool as_form) {
  SETTLE_ASSIGN(std::string body, wire::PlainBody(message));
  const std::string_view stated =
      Trim(wire::FindProperty(message.properties, wire::property::kContentType));
  if (!as_form) return Content{CanBeType(stated) ? stated : GuessType(body), std::move(body)};

  // curl calls JSON a form unless it is told otherwise, so the stated type alone cannot decide.
  if (!stated.starts_with(kFormType) || IsJsonDocument(body)) {
    SETTLE_ASSIGN(body, FormOf(body));
  }
  return Content{kFormType, std::move(body)};
}

}  // namespace settle::callback
