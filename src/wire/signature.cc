#include "wire/signature.h"

#include <boost/container/small_vector.hpp>

#include <algorithm>

#include "base/base64.h"
#include "base/secrets.h"
#include "wire/fields.h"

namespace settle::wire {

namespace {

// A field, with enough of its name as a number to sort nearly all by.
struct RankedField {
  explicit RankedField(const Field& of) : field(&of) {
    const size_t size = std::min(of.name.size(), sizeof(rank));
    for (size_t place = 0; place < size; ++place) {
      rank |= uint64_t{static_cast<uint8_t>(of.name[place])} << (56 - 8 * place);
    }
  }

  bool operator<(const RankedField& other) const {
    if (rank != other.rank) return rank < other.rank;
    return std::pair(field->name, field) < std::pair(other.field->name, other.field);
  }

  uint64_t rank = 0;
  const Field* field;
};

}  // namespace

std::string SignatureOf(const HmacSha1& key, std::span<const Field> fields, std::string_view body,
                        std::string_view left_out) {
  boost::container::small_vector<RankedField, 24> covered;
  size_t size = 0;
  for (const Field& field : fields) {
    if (field.name == kSignatureField || (!left_out.empty() && field.name == left_out)) continue;
    covered.emplace_back(field);
    size += field.value.size();
  }
  std::sort(covered.data(), covered.data() + covered.size());
  // One long piece is hashed faster than many short ones.
  boost::container::small_vector<char, 512> values(size, boost::container::default_init);
  char* end = values.data();
  for (const RankedField& each : covered) end = std::ranges::copy(each.field->value, end).out;
  const HmacSha1::Digest digest = key.Of({{values.data(), values.size()}, body});
  return ToBase64({digest.data(), digest.size()});
}

bool IsSignedBy(const HmacSha1& key, const Frame& request) {
  const FieldReader fields(request.header.fields);
  const std::string_view given = fields.OptionalText(kSignatureField);
  const auto matches = [&](std::string_view left_out) {
    return EqualSecrets(given, SignatureOf(key, request.header.fields, request.body, left_out));
  };
  const auto matches_without = [&](std::string_view name) {
    return !fields.OptionalText(name).empty() && matches(name);
  };
  // Old Java clients send the first of these unsigned, and Go clients the second.
  return matches({}) || matches_without("_UNIQUE_KEY_QUERY") || matches_without("SecurityToken");
}

}  // namespace settle::wire
