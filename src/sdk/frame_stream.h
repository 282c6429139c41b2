#pragma once

#include <string_view>

#include "net/stream.h"
#include "wire/frame.h"

namespace settle::sdk {

// A stream of remoting frames. It closes on the first that is malformed.
class FrameStream : public net::Stream {
 public:
  using Stream::Stream;

 protected:
  // `frame` is valid only during the call.
  virtual void OnFrame(const wire::Frame& frame) = 0;

 private:
  Progress Consume(std::string_view input) final;
  Result<Progress> DeliverFrames(std::string_view input);

  wire::FrameDecoder decoder_;
};

}  // namespace settle::sdk
