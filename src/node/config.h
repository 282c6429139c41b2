#pragma once

#include "base/time.h"
#include "broker/rules.h"
#include "store/options.h"

namespace settle::node {

struct Config {
  broker::Rules rules;
  store::Options store;
  // A light load gets a checkpoint this often, so that a restart has little to replay.
  Duration checkpoint_period = 60s;
};

}  // namespace settle::node
