#include "wire/signature.h"

#include <boost/container/small_vector.hpp>

#include <algorithm>

#include "base/base64.h"
#include "base/secrets.h"
#include "wire/fields.h"

namespace settle::wire {

std::string SignatureOf(HmacSha1& key, std::span<const Field> fields, std::string_view body,
                        std::string_view left_out) {
  boost::container::small_vector<Field, 24> covered;
  for (const Field& field : fields) {
    const bool omitted = !left_out.empty() && field.name == left_out;
    if (field.name != kSignatureField && !omitted) covered.push_back(field);
  }
  std::ranges::sort(covered, {}, &Field::name);
  // One long piece is hashed faster than many short ones.
  boost::container::small_vector<char, 512> values;
  for (const Field& field : covered) {
    values.insert(values.end(), field.value.begin(), field.value.end());
  }
  const HmacSha1::Digest digest = key.Of({{values.data(), values.size()}, body});
  return ToBase64({digest.data(), digest.size()});
}

bool IsSignedBy(HmacSha1& key, const Frame& request) {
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
