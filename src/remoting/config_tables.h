#pragma once

#include <functional>
#include <vector>

#include "broker/attributes.h"
#include "remoting/call.h"
#include "remoting/json.h"

// What the configs of topics and of groups share on the wire.
namespace settle::remoting {

// From "+name" or "-name". Tools that send back what they were shown leave the sign off.
broker::AttributeEdit ReadAttributeEdit(std::string_view signed_name, std::string_view value);

Json AttributesJson(const broker::Attributes& attributes);

// What the request for all topics' configs, or all groups', calls things.
struct TableNames {
  std::string_view table;
  std::string_view first;
  std::string_view most;
  std::string_view total;
};

// Replies with the configs of `names`, or with one page of them if the tool asks in pages.
Status ReportConfigs(Call& call, const TableNames& table, const std::vector<std::string>& names,
                     const std::function<Json(const std::string&)>& config_of);

// Says which entry of a list was refused. Those before it have been saved.
Error InList(const Error& error, size_t saved);

}  // namespace settle::remoting
