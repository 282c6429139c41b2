#include "http/leasing.h"

namespace settle::http {

Duration ReadLeaseTime(Fields& fields) {
  return Duration(fields.Number("lease_ms", 1, broker::kMaxLeaseTime.count()).value_or(30'000));
}

}  // namespace settle::http
