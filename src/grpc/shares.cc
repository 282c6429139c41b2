#include "grpc/shares.h"

namespace settle::grpc {

Shares::Share::Share(Shares& shares, size_t bytes, Task on_granted)
    : shares_(shares),
      bytes_(bytes),
      on_granted_(std::move(on_granted)),
      granted_(bytes <= shares.free_) {
  if (granted_) {
    shares.free_ -= bytes;
  } else {
    place_ = shares.line_.emplace(bytes, this);
  }
}

Shares::Share::~Share() {
  auto& line = shares_.line_;
  if (!granted_) {
    line.erase(place_);
    return;
  }
  shares_.free_ += bytes_;
  while (!line.empty() && line.begin()->first <= shares_.free_) {
    Share& next = *line.extract(line.begin()).mapped();
    shares_.free_ -= next.bytes_;
    next.granted_ = true;
    next.on_granted_();
  }
}

}  // namespace settle::grpc
