#pragma once

#include <cstdint>
#include <string>

#include "base/time.h"

// Measurements, rounded for a person to read.
namespace settle {

// "1.5 GiB".
std::string SizeText(uint64_t bytes);

// "2h15m".
std::string RoughTimeText(Duration time);

}  // namespace settle
