#pragma once

#include "broker/rules.h"
#include "store/options.h"

namespace settle::node {

struct Config {
  broker::Rules rules;
  store::Options store;
};

}  // namespace settle::node
