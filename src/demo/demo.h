#pragma once

#include <ostream>

#include "base/result.h"

namespace settle::demo {

// Acts out the payment story against a `settle serve` of its own, and tells it to `out`. Fails if
// the money and the orders do not agree at the end. It leaves no process or file behind, even if
// it is interrupted.
Status Run(std::ostream& out);

}  // namespace settle::demo
