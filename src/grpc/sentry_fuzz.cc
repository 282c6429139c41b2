// Each line is a frame for one of two connections, from either end, or a sweep. The same bytes also
// go through the room's other small parsers.
#include "base/check.h"
#include "base/text.h"
#include "grpc/access.h"
#include "grpc/sentry.h"
#include "grpc/sizes.h"

namespace settle::grpc {
namespace {

struct WholeFrames final : Sentry::Outlets {
  void ToEngine(std::string_view frames) override { ToClient(frames); }
  void ToClient(std::string_view frames) override {
    while (!frames.empty()) {
      const size_t size = Frame::SizeAt(frames);
      SETTLE_CHECK(size != 0 && size <= frames.size());
      frames.remove_prefix(size);
    }
  }
};

void RunScript(std::string_view script, Shares& shares) {
  WholeFrames outlets;
  std::array<Sentry, 2> sentries = {Sentry(shares, outlets), Sentry(shares, outlets)};
  while (script.size() >= 2) {
    const auto who = static_cast<uint8_t>(script[0]);
    const auto what = static_cast<uint8_t>(script[1]);
    script.remove_prefix(2);
    const std::string frame =
        Frame{static_cast<Frame::Type>(what % 16), static_cast<uint8_t>(what / 16),
              static_cast<uint32_t>(who / 32), TakeUntil(script, "\n")}
            .Encode();
    Sentry& sentry = sentries.at(who % 2);
    if ((who & 2) != 0) {
      sentry.FromEngine(frame);
    } else if (!((who & 4) != 0 ? sentry.Sweep() : sentry.FromClient(frame))) {
      return;
    }
    SETTLE_CHECK(sentry.bytes_held() < kGiB);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  Shares shares(kMaxRequestBytes);
  RunScript({data, size}, shares);
  SETTLE_CHECK(Shares::Share(shares, kMaxRequestBytes, nullptr).granted());

  std::ignore = Signed::Read({data, size});
  SETTLE_CHECK(BytesOfBodies({data, size}) <= size);
  return 0;
}

}  // namespace settle::grpc
