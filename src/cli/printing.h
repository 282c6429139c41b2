#pragma once

#include <boost/json/value.hpp>

#include <string>
#include <string_view>
#include <vector>

// Shows what the HTTP API gives. Users' text is escaped, so that it cannot drive a terminal.
namespace settle::cli {

// Each gives null, nothing or zero if there is no such member.
const boost::json::value& Member(const boost::json::value& object, std::string_view name);
const boost::json::value& Member(const boost::json::object& object, std::string_view name);
const boost::json::array& MemberList(const boost::json::value& object, std::string_view name);
double MemberNumber(const boost::json::value& object, std::string_view name);

// A member as a person would write it, but not escaped. Empty if there is none.
std::string MemberText(const boost::json::value& object, std::string_view name);

// A number with its noun: "1 message".
std::string MemberCount(const boost::json::value& object, std::string_view name,
                        std::string_view one, std::string_view many = {});

// As MemberText(), with sizes and measured times rounded.
std::string ShownText(const boost::json::value& object, std::string_view name);

// With each control character, those of Unicode too, written as \xNN.
std::string ForTerminal(std::string_view text);

// A heading, and a line for each object. A column is a member's name. Long details and replies
// are cut short.
std::string TableText(const boost::json::array& rows, const std::vector<std::string_view>& columns);

// A line for each member. Objects and lists of objects are indented below their names.
std::string DetailsText(const boost::json::value& object, size_t indent = 0);

// A member that is a list, to be shown as a table.
struct Section {
  std::string_view member;
  std::vector<std::string_view> columns;
};

// The details of the other members, and then each section that is not empty.
std::string ReportText(const boost::json::value& object, const std::vector<Section>& sections);

// Escaped, but for its line ends and tabs.
std::string LinesText(std::string_view text);

// Sixteen bytes to a line, as `hexdump -C` shows them.
std::string HexText(std::string_view bytes);

}  // namespace settle::cli
