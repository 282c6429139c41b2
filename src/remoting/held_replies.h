#pragma once

#include <list>
#include <string>

#include "node/gate.h"

namespace settle::remoting {

// One connection's encoded replies that are waiting at the gate. All those for one batch of the
// log share a buffer.
class HeldReplies {
 public:
  [[nodiscard]] bool empty() const { return buffers_.empty(); }
  [[nodiscard]] bool Has(node::Gate::Ticket ticket) const {
    return !empty() && buffers_.back().ticket == ticket;
  }

  // Append to this. Requires: tickets never decrease.
  std::string& For(node::Gate::Ticket ticket) {
    if (Has(ticket)) return buffers_.back().bytes;
    if (!empty()) older_bytes_ += buffers_.back().bytes.capacity();
    return buffers_.emplace_back(Buffer{ticket}).bytes;
  }

  std::string TakeOldest() {
    std::string bytes = std::move(buffers_.front().bytes);
    buffers_.pop_front();
    if (!empty()) older_bytes_ -= bytes.capacity();
    return bytes;
  }

  [[nodiscard]] size_t bytes() const {
    return older_bytes_ + (empty() ? 0 : buffers_.back().bytes.capacity());
  }

 private:
  struct Buffer {
    node::Gate::Ticket ticket;
    std::string bytes;
  };

  std::list<Buffer> buffers_;
  size_t older_bytes_ = 0;
};

}  // namespace settle::remoting
