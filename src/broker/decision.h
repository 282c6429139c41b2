#pragma once

#include <functional>

#include "base/headroom.h"
#include "base/result.h"
#include "base/time.h"
#include "broker/rules.h"
#include "broker/state.h"

namespace settle::broker {

// Takes a decision's records. Each is applied to the state before the call returns, and those of
// one decision are stored all or not at all.
class Journal {
 public:
  virtual ~Journal() = default;

  // Also sets the message's position.
  virtual void Record(wire::StoredMessage& stored) = 0;
  virtual Position Record(const Change& change) = 0;
};

// The rows of keys, as far as they are known without waiting for the disk.
class KeyRows {
 public:
  virtual ~KeyRows() = default;

  // Null if there is none. After kBusy the row is fetched, and the decision should be made again.
  // So ask before recording anything, even for a key that has just been answered.
  virtual Result<const std::string*> Find(const std::string& key) = 0;
};

// Whether a group has a member online.
using IsOnline = std::function<bool(const Group&)>;

// All that the broker's functions may use to turn a request into records. There is no undo, so
// each checks before it records. A refusal leaves at most a topic or group made on first use.
struct Decision {
  const State& state;
  const Rules& rules;
  WallTime now;
  Headroom headroom;
  Journal& journal;
  KeyRows& keys;
};

}  // namespace settle::broker
