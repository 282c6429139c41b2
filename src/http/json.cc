#include "http/json.h"

#include <boost/json/serialize.hpp>

#include "base/utf8.h"

namespace settle::http {
namespace {

std::string AsUtf8Line(std::string text) {
  text += '\n';
  if (IsUtf8(text)) return text;
  std::string mended;
  for (std::string_view rest = text;;) {
    const size_t valid = Utf8Prefix(rest);
    mended += rest.substr(0, valid);
    if (valid == rest.size()) return mended;
    mended += "\uFFFD";
    rest.remove_prefix(valid + 1);
  }
}

}  // namespace

std::string ToText(const json::value& value) { return AsUtf8Line(json::serialize(value)); }
std::string ToText(const json::object& object) { return AsUtf8Line(json::serialize(object)); }

void SetIfAny(json::object& object, std::string_view name, std::string_view text) {
  if (!text.empty()) object[name] = text;
}

}  // namespace settle::http
