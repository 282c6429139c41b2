#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "broker/configs.h"

// Settings by name, for tools that have no option for them. Every attribute is kept to be shown
// back; those that docs/admin.md lists also set a field of the config.
namespace settle::broker {

constexpr std::string_view kRetryScheduleAttribute = "retry.schedule";

struct AttributeEdit {
  std::string name;
  std::optional<std::string> value;  // None removes it.
};

// Each fails with kInvalid if the value makes no sense for that name.
Status EditAttribute(TopicConfig& config, const AttributeEdit& edit);
Status EditAttribute(GroupConfig& config, const AttributeEdit& edit);

}  // namespace settle::broker
