#pragma once

#include <boost/json/value.hpp>

#include <string>
#include <string_view>

// Making the bodies of replies.
namespace settle::http {

namespace json = boost::json;

// One line. Bytes that are not UTF-8, which stock clients can put in any name, become U+FFFD.
std::string ToText(const json::value& value);
std::string ToText(const json::object& object);

// An empty object for a reply with many members. All that is made in it is freed at once.
json::object LargeObject();

// Leaves the member out if `text` is empty.
void SetIfAny(json::object& object, std::string_view name, std::string_view text);

}  // namespace settle::http
