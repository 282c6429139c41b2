#include "http/filters.h"

#include <algorithm>

#include "base/text.h"

namespace settle::http {
namespace {

// A condition that was taken for a tag would pass over every message, and say nothing.
bool LooksLikeCondition(std::string_view expression) {
  return std::ranges::any_of(broker::TagsIn(expression), [](const std::string& tag) {
    return tag.find_first_of(" \t\n=<>") != std::string::npos;
  });
}

}  // namespace

GivenFilter GivenFilter::Read(Fields& fields) {
  const std::string_view expression = fields.OptionalText("filter");
  std::string_view language = fields.OptionalText("filter_language");
  if (language.empty()) language = LooksLikeCondition(expression) ? "SQL92" : "TAG";
  return {std::string(language), std::string(expression)};
}

Result<broker::Filter> GivenFilter::Compile(node::Node& node) const {
  if (language != "TAG" && language != "SQL92") {
    return Fail(Code::kInvalid, "field 'filter_language' is {}, but must be TAG or SQL92",
                Quoted(language));
  }
  return About("filter", node.filters.Compile(language, expression));
}

}  // namespace settle::http
