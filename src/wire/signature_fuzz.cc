#include <algorithm>
#include <vector>

#include "base/base64.h"
#include "base/check.h"
#include "base/text.h"
#include "wire/signature.h"

namespace settle::wire {

// The input is fields, as NAME=VALUE; and then the body. The signature must be as the protocol
// describes it, and must stop holding when the key or the body changes.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  std::string_view body(data, size);
  std::vector<Field> fields;
  while (body.find(';') != std::string_view::npos && fields.size() + 1 < kMaxFields) {
    std::string_view value = TakeUntil(body, ";");
    fields.push_back({TakeUntil(value, "="), value});
  }
  static const HmacSha1 kKey("the secret");
  static const HmacSha1 kOtherKey("another secret");
  const std::string signature = SignatureOf(kKey, fields, body);

  std::vector<Field> in_order = fields;
  std::ranges::stable_sort(in_order, {}, &Field::name);
  std::string text;
  for (const Field& field : in_order) text += field.name == kSignatureField ? "" : field.value;
  const HmacSha1::Digest digest = kKey.Of({text, body});
  SETTLE_CHECK(signature == ToBase64({digest.data(), digest.size()}));

  SETTLE_CHECK(!IsSignedBy(kOtherKey, {{.fields = fields}, body}));
  fields.insert(fields.begin(), {kSignatureField, signature});
  SETTLE_CHECK(IsSignedBy(kKey, {{.fields = fields}, body}));
  SETTLE_CHECK(!IsSignedBy(kOtherKey, {{.fields = fields}, body}));
  SETTLE_CHECK(body.empty() || !IsSignedBy(kKey, {{.fields = fields}, body.substr(1)}));
  return 0;
}

}  // namespace settle::wire
