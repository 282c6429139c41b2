#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace settle::migrate {

struct Translation {
  std::string toml;                   // Settle's settings. Comments name each key that has none.
  std::vector<std::string> warnings;  // Where RocketMQ may not have read what was meant.
};

// Translates RocketMQ's broker.conf. The only values that it shows are those that it has checked
// and made settings of, so it shows no secret, even in an error.
Result<Translation> TranslateBrokerConf(std::string_view bytes);

}  // namespace settle::migrate
