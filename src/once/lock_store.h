#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "base/result.h"
#include "base/time.h"
#include "settle/lock.h"

// What a lock's back end must do. Renewal, re-entry, retries and loss are not its business.
namespace settle::once {

struct LockRequest {
  std::string name;
  std::string secret;  // Random hex digits: the only proof of ownership.
  LockOptions options;

  // How long to wait for a server that should answer at once. A term has room for several tries.
  [[nodiscard]] Duration patience() const { return std::clamp<Duration>(options.ttl / 4, 1s, 10s); }
};

// One claim to one lock. Renew() and Release() may overlap. Any call may fail with kUnavailable or
// kUnknownOutcome, and must then be safe to repeat.
class Lease {
 public:
  struct Grant {
    int64_t token;
    // No one else gets the lock for this long after a successful Take() or Renew() began.
    Duration term;
  };

  virtual ~Lease() = default;

  // Fails with kConflict, leaving nothing behind, if another has the lock. A back end that has a
  // line stands in it for up to `wait` first.
  virtual Result<Grant> Take(Duration wait) = 0;

  // These fail with kConflict, and change nothing, unless the lock is this lease's.
  virtual Status Renew() = 0;
  // Others stay out for `linger`, which is what is left of the minimum hold.
  virtual Status Release(Duration linger) = 0;
};

// Thread-safe. Outlives its leases.
class LockStore {
 public:
  virtual ~LockStore() = default;

  // Does no I/O.
  virtual std::unique_ptr<Lease> NewLease(LockRequest request) = 0;
};

// Whether the same call may work later.
inline bool IsPassing(const Error& error) {
  return error.code == Code::kUnavailable || error.code == Code::kUnknownOutcome;
}

inline tl::unexpected<Error> HeldByAnother() { return Fail(Code::kConflict, "another holds it"); }

inline tl::unexpected<Error> NotHeld() {
  return Fail(Code::kConflict, "it has run out or been taken away");
}

}  // namespace settle::once
