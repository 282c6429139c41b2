#include "cli/printing.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/amounts.h"
#include "base/counted.h"
#include "base/durations.h"
#include "base/text.h"
#include "base/utf8.h"

namespace settle::cli {
namespace {

namespace json = boost::json;

constexpr std::string_view kMillisSuffix = "_ms";

// Durations are shown with a unit of their own.
std::string_view LabelOf(std::string_view name) {
  if (name == "lag_ms") return "lag_time";
  if (name.ends_with(kMillisSuffix)) name.remove_suffix(kMillisSuffix.size());
  return name;
}

std::string ValueText(const json::value& value, bool is_millis) {
  if (value.is_null()) return {};
  if (value.is_string()) return std::string(value.get_string());
  if (value.is_bool()) return value.get_bool() ? "yes" : "no";
  if (value.is_int64() && is_millis) {
    return value == 0 ? "0ms" : DurationText(Duration(value.get_int64()));
  }
  if (value.is_double()) return fmt::to_string(value.get_double());
  if (!value.is_array()) return json::serialize(value);
  std::string list;
  for (const json::value& element : value.get_array()) {
    list += (list.empty() ? "" : ",") + ValueText(element, is_millis);
  }
  return list;
}

std::string RoundedText(std::string_view name, const json::value& value) {
  if (value.is_int64()) {
    if (name.ends_with("bytes")) return SizeText(value.get_int64());
    if (name == "lag_ms" || name == "stalled_ms" || name == "uptime_ms") {
      return RoughTimeText(Duration(value.get_int64()));
    }
  }
  return ValueText(value, name.ends_with(kMillisSuffix));
}

// In a terminal's cells, of which Chinese characters take two. fmt knows them, and pads by them.
size_t WidthOf(std::string_view text) {
  const size_t room = 2 * text.size();
  return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

std::string CellText(const json::value& row, std::string_view column) {
  constexpr size_t kExcerptBytes = 72;
  std::string text = ShownText(row, column);
  const bool free_text = column == "detail" || column == "reply" || column == "preview";
  if (free_text && text.size() > kExcerptBytes) {
    text.resize(Utf8Prefix(std::string_view(text).substr(0, kExcerptBytes)));
    text += "...";
  }
  return text.empty() ? "-" : ForTerminal(text);
}

void AppendDetails(std::string& out, const json::object& object, size_t indent) {
  size_t width = 0;
  for (const auto& member : object) {
    width = std::max(width, WidthOf(ForTerminal(LabelOf(member.key()))));
  }
  for (const auto& [name, value] : object) {
    const std::string label = std::string(indent, ' ') + ForTerminal(LabelOf(name));
    if (value.is_object()) {
      if (!value.get_object().empty()) out += label + '\n';
      AppendDetails(out, value.get_object(), indent + 2);
    } else if (value.is_array() &&
               std::ranges::all_of(value.get_array(), &json::value::is_object)) {
      for (const json::value& element : value.get_array()) {
        AppendDetails(out, json::object{{name, element}}, indent);
      }
    } else {
      out +=
          fmt::format("{:{}}  {}\n", label, indent + width, ForTerminal(RoundedText(name, value)));
    }
  }
}

}  // namespace

const json::value& Member(const json::object& object, std::string_view name) {
  static const json::value kNone;
  const json::value* member = object.if_contains(name);
  return member != nullptr ? *member : kNone;
}

const json::value& Member(const json::value& object, std::string_view name) {
  static const json::object kNone;
  return Member(object.is_object() ? object.get_object() : kNone, name);
}

const json::array& MemberList(const json::value& object, std::string_view name) {
  static const json::array kNone;
  const json::value& member = Member(object, name);
  return member.is_array() ? member.get_array() : kNone;
}

double MemberNumber(const json::value& object, std::string_view name) {
  json::error_code not_a_number;
  return Member(object, name).to_number<double>(not_a_number);
}

std::string MemberText(const json::value& object, std::string_view name) {
  return ValueText(Member(object, name), name.ends_with(kMillisSuffix));
}

std::string MemberCount(const json::value& object, std::string_view name, std::string_view one,
                        std::string_view many) {
  return Counted(static_cast<int64_t>(MemberNumber(object, name)), one, many);
}

std::string ShownText(const json::value& object, std::string_view name) {
  return RoundedText(name, Member(object, name));
}

std::string ForTerminal(std::string_view text) {
  std::string plain = EscapeControls(text);
  // U+0080 to U+009F.
  for (size_t at = 0; (at = plain.find('\xC2', at)) != std::string::npos; ++at) {
    const auto second = static_cast<unsigned char>(plain[at + 1]);
    if (second >= 0x80 && second < 0xA0) plain.replace(at, 2, fmt::format("\\x{:02X}", second));
  }
  return plain;
}

std::string TableText(const json::array& rows, const std::vector<std::string_view>& columns) {
  std::vector<std::string> cells;
  cells.reserve((rows.size() + 1) * columns.size());
  for (const std::string_view column : columns) {
    cells.push_back(boost::to_upper_copy(std::string(LabelOf(column))));
  }
  for (const json::value& row : rows) {
    for (const std::string_view column : columns) {
      cells.push_back(CellText(row, column));
    }
  }
  std::vector<size_t> widths(columns.size());
  for (size_t place = 0; place < cells.size(); ++place) {
    size_t& width = widths[place % columns.size()];
    width = std::max(width, WidthOf(cells[place]));
  }
  std::string table;
  for (size_t place = 0; place < cells.size(); ++place) {
    const size_t column = place % columns.size();
    table += column + 1 < columns.size() ? fmt::format("{:{}}  ", cells[place], widths[column])
                                         : cells[place] + '\n';
  }
  return table;
}

std::string DetailsText(const json::value& object, size_t indent) {
  std::string out;
  if (object.is_object()) AppendDetails(out, object.get_object(), indent);
  return out;
}

std::string ReportText(const json::value& object, const std::vector<Section>& sections) {
  json::object rest;
  if (!object.is_object()) return {};
  for (const auto& [name, value] : object.get_object()) {
    if (std::ranges::count(sections, std::string_view(name), &Section::member) == 0)
      rest[name] = value;
  }
  std::string text = DetailsText(rest);
  for (const auto& [member, columns] : sections) {
    const json::array& rows = MemberList(object, member);
    if (!rows.empty()) text += '\n' + TableText(rows, columns);
  }
  return text;
}

std::string LinesText(std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    std::string_view line = TakeUntil(text, "\n");
    if (line.ends_with('\r')) line.remove_suffix(1);
    while (line.find('\t') != std::string_view::npos)
      lines += ForTerminal(TakeUntil(line, "\t")) + '\t';
    lines += ForTerminal(line) + '\n';
  }
  return lines;
}

std::string HexText(std::string_view bytes) {
  constexpr size_t kPerLine = 16;
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += kPerLine) {
    std::string digits;
    std::string letters;
    for (const unsigned char byte : bytes.substr(at, kPerLine)) {
      digits += fmt::format("{:02x} ", byte);
      letters += byte >= ' ' && byte <= '~' ? static_cast<char>(byte) : '.';
    }
    text += fmt::format("{:08x}  {:{}} |{}|\n", at, digits, 3 * kPerLine, letters);
  }
  return text;
}

}  // namespace settle::cli
