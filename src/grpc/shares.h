#pragma once

#include <cstddef>
#include <map>

#include "base/tasks.h"

namespace settle::grpc {

// The memory for large requests, which all connections share. The smallest goes first.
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

    [[nodiscard]] bool granted() const { return granted_; }
    [[nodiscard]] size_t bytes() const { return bytes_; }

   private:
    Shares& shares_;
    size_t bytes_;
    Task on_granted_;
    bool granted_;
    std::multimap<size_t, Share*>::iterator place_;
  };

  explicit Shares(size_t bytes) : free_(bytes) {}

  [[nodiscard]] bool contended() const { return !line_.empty(); }

 private:
  size_t free_;
  std::multimap<size_t, Share*> line_;
};

}  // namespace settle::grpc
