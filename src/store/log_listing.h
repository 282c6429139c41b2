#pragma once

#include <vector>

#include "store/log_format.h"
#include "store/recent_keys.h"
#include "store/segments.h"

namespace settle::store {

struct LogQuery {
  TimeRange stored;
  Position first{};
  Position last{};
  size_t max_messages = 1;
};

// The first messages of the log, of any topic, that the query takes. No index has them by time, so
// it bisects the log itself, which is written up to `end`. It blocks.
Result<std::vector<Position>> ListInLog(Segments& segments, LogFormat format, const LogQuery& query,
                                        Position end);

}  // namespace settle::store
