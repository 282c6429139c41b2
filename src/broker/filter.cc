#include "broker/filter.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "broker/sql_filter.h"
#include "broker/sql_parser.h"
#include "wire/heartbeat.h"
#include "wire/properties.h"

namespace settle::broker {
namespace {

class TagFilter final : public wire::MessageFilter {
 public:
  explicit TagFilter(std::vector<std::string> tags) : tags_(std::move(tags)) {
    tags_.shrink_to_fit();
    hashes_.reserve(tags_.size());
    for (const std::string& tag : tags_) hashes_.push_back(wire::TagHash(tag));
    std::ranges::sort(tags_);
    std::ranges::sort(hashes_);
  }

  [[nodiscard]] bool MayMatch(uint32_t tag_hash) const override {
    return std::ranges::binary_search(hashes_, tag_hash);
  }

  [[nodiscard]] bool Matches(const wire::Message& message) const override {
    return std::ranges::binary_search(
        tags_, wire::FindProperty(message.properties, wire::property::kTag), std::less<>());
  }

 private:
  std::vector<std::string> tags_;
  std::vector<uint32_t> hashes_;
};

class AnyFilter final : public wire::MessageFilter {
 public:
  explicit AnyFilter(std::vector<Filter> filters) : filters_(std::move(filters)) {}

  [[nodiscard]] bool MayMatch(uint32_t tag_hash) const override {
    return std::ranges::any_of(filters_, [&](const Filter& f) { return f->MayMatch(tag_hash); });
  }

  [[nodiscard]] bool Matches(const wire::Message& message) const override {
    return std::ranges::any_of(filters_, [&](const Filter& f) { return f->Matches(message); });
  }

 private:
  std::vector<Filter> filters_;
};

Result<Filter> CompileTags(std::string_view expression) {
  if (Trim(expression).empty() || Trim(expression) == "*") return nullptr;
  std::vector<std::string> tags = TagsIn(expression);
  if (tags.empty()) return Fail(Code::kBadFilter, "{} names no tag", Quoted(expression));
  return std::make_shared<TagFilter>(std::move(tags));
}

Result<Filter> CompileSql(std::string_view expression) {
  static_assert(kMaxExpressionBytes <= sql::kMaxSourceBytes);
  return sql::Parse(expression).map(sql::MakeFilter);
}

}  // namespace

std::vector<std::string> TagsIn(std::string_view expression) {
  std::vector<std::string> tags;
  if (Trim(expression) == "*") return tags;
  for (std::string_view rest = expression; !rest.empty();) {
    if (const std::string_view tag = Trim(TakeUntil(rest, "||")); !tag.empty()) {
      tags.emplace_back(tag);
    }
  }
  return tags;
}

Result<Filter> CompileFilter(std::string_view language, std::string_view expression) {
  if (expression.size() > kMaxExpressionBytes) {
    return Fail(Code::kBadFilter, "the filter is {} bytes; the limit is {}", expression.size(),
                kMaxExpressionBytes);
  }
  if (language == wire::kTagLanguage) return CompileTags(expression);
  if (language == wire::kSqlLanguage) return CompileSql(expression);
  return Fail(Code::kBadFilter, "filters of type {} are not supported", Quoted(language));
}

Filter AnyOf(std::vector<Filter> filters) {
  if (std::ranges::count(filters, nullptr) > 0) return nullptr;
  return std::make_shared<AnyFilter>(std::move(filters));
}

}  // namespace settle::broker
