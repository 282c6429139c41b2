#pragma once

#include <boost/json/value.hpp>

#include <string>
#include <string_view>
#include <vector>

// Shows what the HTTP API gives. Users' text is escaped, so that it cannot drive a terminal.
namespace settle::cli {

// A member as a person would write it, but not escaped. Empty if there is none.
std::string MemberText(const boost::json::value& object, std::string_view name);

// With each control character, those of Unicode too, written as \xNN.
std::string ForTerminal(std::string_view text);

// A heading, and a line for each object. A column is a member's name. Long details and replies
// are cut short.
std::string TableText(const boost::json::array& rows, const std::vector<std::string_view>& columns);

// A line for each member. Objects and lists of objects are indented below their names.
std::string DetailsText(const boost::json::value& object);

}  // namespace settle::cli
