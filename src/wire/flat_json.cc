#include "wire/flat_json.h"

#include <boost/json/basic_parser_impl.hpp>

#include "base/text.h"

namespace settle::wire {
namespace {

// Boost's handler of parsing events. A parsed document would not do: it rounds 12.50 to a double.
// NOLINTBEGIN(readability-identifier-naming)
class FlatReader {
 public:
  using Text = boost::json::string_view;
  using Fault = boost::json::error_code;

  static constexpr size_t max_object_size = -1;
  static constexpr size_t max_array_size = -1;
  static constexpr size_t max_key_size = -1;
  static constexpr size_t max_string_size = -1;

  bool on_object_begin(Fault& fault) { return !std::exchange(in_object_, true) || Refuse(fault); }
  bool on_array_begin(Fault& fault) { return Refuse(fault); }

  bool on_key_part(Text text, size_t /*size*/, Fault& /*fault*/) { return Gather(name_, text); }
  bool on_key(Text text, size_t /*size*/, Fault& /*fault*/) { return Gather(name_, text); }
  bool on_string_part(Text text, size_t /*size*/, Fault& /*fault*/) { return Gather(value_, text); }
  bool on_number_part(Text text, Fault& /*fault*/) { return Gather(value_, text); }

  bool on_string(Text text, size_t /*size*/, Fault& fault) { return EndField(text, fault); }
  bool on_int64(int64_t /*number*/, Text text, Fault& fault) { return EndField(text, fault); }
  bool on_uint64(uint64_t /*number*/, Text text, Fault& fault) { return EndField(text, fault); }
  bool on_double(double /*number*/, Text text, Fault& fault) { return EndField(text, fault); }
  bool on_bool(bool value, Fault& fault) { return EndField(value ? "true" : "false", fault); }
  bool on_null(Fault& fault) {
    name_.clear();
    return in_object_ || Refuse(fault);
  }

  static bool on_document_begin(Fault& /*fault*/) { return true; }
  static bool on_document_end(Fault& /*fault*/) { return true; }
  static bool on_object_end(size_t /*size*/, Fault& /*fault*/) { return true; }
  static bool on_array_end(size_t /*size*/, Fault& /*fault*/) { return true; }
  static bool on_comment_part(Text /*text*/, Fault& /*fault*/) { return true; }
  static bool on_comment(Text /*text*/, Fault& /*fault*/) { return true; }

  FlatMembers members;
  std::string reason = "it is not a JSON object";

 private:
  static bool Gather(std::string& into, Text text) {
    into.append(text.data(), text.size());
    return true;
  }

  bool EndField(Text last_part, Fault& fault) {
    if (!in_object_) return Refuse(fault);
    Gather(value_, last_part);
    members.emplace_back(std::exchange(name_, {}), std::exchange(value_, {}));
    return true;
  }

  bool Refuse(Fault& fault) {
    if (in_object_) reason = fmt::format("the member {} is an object or an array", Quoted(name_));
    fault = boost::json::error::syntax;
    return false;
  }

  bool in_object_ = false;
  std::string name_;
  std::string value_;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

Result<FlatMembers> ReadFlatJson(std::string_view json) {
  boost::json::basic_parser<FlatReader> parser(boost::json::parse_options{});
  boost::json::error_code fault;
  const size_t used = parser.write_some(false, json.data(), json.size(), fault);
  if (fault || used != json.size()) return Fail(Code::kBadMessage, "{}", parser.handler().reason);
  return std::move(parser.handler().members);
}

}  // namespace settle::wire
