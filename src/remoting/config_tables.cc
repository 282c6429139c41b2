#include "remoting/config_tables.h"

namespace settle::remoting {

broker::AttributeEdit ReadAttributeEdit(std::string_view signed_name, std::string_view value) {
  if (signed_name.starts_with('-')) return {std::string(signed_name.substr(1)), std::nullopt};
  if (signed_name.starts_with('+')) signed_name.remove_prefix(1);
  return {std::string(signed_name), std::string(value)};
}

Json AttributesJson(const broker::Attributes& attributes) {
  Json json = Json::Object();
  for (const auto& [name, value] : attributes) json.Set(name, value);
  return json;
}

Status ReportConfigs(Call& call, const TableNames& table, const std::vector<std::string>& names,
                     const std::function<Json(const std::string&)>& config_of) {
  const size_t first = call.fields.OptionalNumber<uint32_t>(table.first).value_or(0);
  const size_t most = call.fields.OptionalNumber<uint32_t>(table.most).value_or(0);
  SETTLE_TRY(call.fields.status());
  // Tools stop asking when one is left, so a page never leaves just one.
  const size_t end = most > 0 && first + most + 1 < names.size() ? first + most : names.size();
  Json configs = Json::Object();
  for (size_t i = first; i < end; ++i) configs.Set(names[i], config_of(names[i]));

  // A tool starts again if this changes between pages. The Go client reads it as 32 bits.
  size_t version = 0;
  for (const std::string& name : names) version = 31 * version + std::hash<std::string>()(name);
  version %= std::numeric_limits<int32_t>::max();
  const Json body =
      Json::Object({{"dataVersion", Json::Object({{"counter", version}, {"timestamp", 0}})},
                    {table.table, configs}});
  call.Reply({{table.total, wire::Digits(names.size())}}, body.text());
  return {};
}

Error InList(const Error& error, size_t saved) {
  return {error.code, fmt::format("entry {} of the list was refused, after those before it were "
                                  "saved: {}",
                                  saved + 1, error.message)};
}

}  // namespace settle::remoting
