#include "grpc/shares.h"

namespace settle::grpc {

Shares::Share::Share(Shares& shares, size_t bytes, Task on_granted)
    : shares_(shares),
      bytes_(bytes),
      on_granted_(std::move(on_granted)),
      granted_(bytes <= shares.free_) {
  if (granted_) {
    shares.free_ -= bytes;
    TakeOuter();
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
  outer_.reset();
  shares_.free_ += bytes_;
  while (!line.empty() && line.begin()->first <= shares_.free_) {
    Share& next = *line.extract(line.begin()).mapped();
    shares_.free_ -= next.bytes_;
    next.granted_ = true;
    next.TakeOuter();
    if (next.granted()) next.on_granted_();
  }
}

void Shares::Share::TakeOuter() {
  if (shares_.within_ != nullptr)
    outer_ = std::make_unique<Share>(*shares_.within_, bytes_, on_granted_);
}

}  // namespace settle::grpc
