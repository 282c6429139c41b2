#include "base/check.h"

#include <cstdlib>

#include "base/logging.h"

namespace settle {

void CheckFailed(const char* condition, std::source_location where) {
  LogError("bug in Settle: {} is false at {}:{}; stopping to protect the data", condition,
           where.file_name(), where.line());
  std::abort();
}

}  // namespace settle
