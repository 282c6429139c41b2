#include "callback/form.h"

#include "http_client/request.h"
#include "wire/flat_json.h"

namespace settle::callback {

void AppendField(std::string& form, std::string_view name, std::string_view value) {
  if (!form.empty()) form += '&';
  form += http_client::PercentEncoded(name) + '=' + http_client::PercentEncoded(value);
}

Result<std::string> FormOf(std::string_view json) {
  const Result<wire::FlatMembers> members = wire::ReadFlatJson(json);
  if (!members)
    return Fail(Code::kBadMessage, "cannot make a form of the body: {}", members.error().message);
  std::string form;
  for (const auto& [name, value] : *members) AppendField(form, name, value);
  return form;
}

}  // namespace settle::callback
