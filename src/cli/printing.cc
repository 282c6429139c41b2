#include "cli/printing.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "base/durations.h"
#include "base/text.h"
#include "base/utf8.h"

namespace settle::cli {
namespace {

namespace json = boost::json;

constexpr std::string_view kMillisSuffix = "_ms";

// Durations are shown with a unit of their own.
std::string_view LabelOf(std::string_view name) {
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
  if (!value.is_array()) return json::serialize(value);
  std::string list;
  for (const json::value& element : value.get_array()) {
    list += (list.empty() ? "" : ",") + ValueText(element, is_millis);
  }
  return list;
}

// In a terminal's cells, of which Chinese characters take two. fmt knows them, and pads by them.
size_t WidthOf(std::string_view text) {
  const size_t room = 2 * text.size();
  return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

std::string CellText(const json::value& row, std::string_view column) {
  constexpr size_t kExcerptBytes = 72;
  std::string text = MemberText(row, column);
  if ((column == "detail" || column == "reply") && text.size() > kExcerptBytes) {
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
      out += fmt::format("{:{}}  {}\n", label, indent + width,
                         ForTerminal(ValueText(value, name.ends_with(kMillisSuffix))));
    }
  }
}

}  // namespace

std::string MemberText(const json::value& object, std::string_view name) {
  const json::value* member = object.is_object() ? object.get_object().if_contains(name) : nullptr;
  return member != nullptr ? ValueText(*member, name.ends_with(kMillisSuffix)) : "";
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

std::string DetailsText(const json::value& object) {
  std::string out;
  if (object.is_object()) AppendDetails(out, object.get_object(), 0);
  return out;
}

}  // namespace settle::cli
