#include "sdk/frame_stream.h"

namespace settle::sdk {

net::Stream::Progress FrameStream::Consume(std::string_view input) {
  const Result<Progress> progress = DeliverFrames(input);
  if (!progress) Close(progress.error());
  return progress.value_or(Progress{});
}

Result<net::Stream::Progress> FrameStream::DeliverFrames(std::string_view input) {
  size_t consumed = 0;
  while (open()) {
    const std::string_view rest = input.substr(consumed);
    SETTLE_ASSIGN(const auto size, wire::FrameSize(rest));
    if (!size || *size > rest.size()) return Progress{consumed, size.value_or(0)};
    SETTLE_ASSIGN(const wire::Frame frame, decoder_.Decode(rest.substr(0, *size)));
    consumed += *size;
    OnFrame(frame);
  }
  return Progress{consumed};
}

}  // namespace settle::sdk
