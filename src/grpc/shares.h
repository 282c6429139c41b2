#pragma once

#include <cstddef>
#include <map>
#include <memory>

#include "base/tasks.h"

namespace settle::grpc {

// The memory for large requests, which all connections share. The smallest goes first. One
// may be an allowance within another, and a share of it then needs a share of that too.
class Shares {
 public:
  // A place in line, and then the memory, until it is destroyed.
  class Share {
   public:
    // Runs `on_granted` only if it has had to wait. That must not make or destroy a share.
    Share(Shares& shares, size_t bytes, Task on_granted);
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

    [[nodiscard]] bool granted() const { return granted_ && (!outer_ || outer_->granted()); }
    [[nodiscard]] size_t bytes() const { return bytes_; }

   private:
    void TakeOuter();

    Shares& shares_;
    size_t bytes_;
    Task on_granted_;
    bool granted_;
    std::multimap<size_t, Share*>::iterator place_;
    std::unique_ptr<Share> outer_;
  };

  explicit Shares(size_t bytes, Shares* within = nullptr) : free_(bytes), within_(within) {}

  // For shares from now on.
  void MoveWithin(Shares& outer) { within_ = &outer; }
  [[nodiscard]] const Shares* within() const { return within_; }

  [[nodiscard]] bool contended() const {
    return !line_.empty() || (within_ != nullptr && within_->contended());
  }

 private:
  size_t free_;
  Shares* within_;
  std::multimap<size_t, Share*> line_;
};

}  // namespace settle::grpc
