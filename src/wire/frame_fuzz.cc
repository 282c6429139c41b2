#include <algorithm>

#include "base/bytes.h"
#include "base/check.h"
#include "wire/frame.h"

namespace settle::wire {
namespace {

// Whatever decodes must mean the same once written again.
void CheckFrame(std::string_view input) {
  const auto size = FrameSize(input).value_or(std::nullopt);
  if (!size || *size > input.size()) return;
  FrameDecoder decoder;
  const Result<Frame> frame = decoder.Decode(input.substr(0, *size));
  if (!frame) return;

  std::string written;
  AppendFrame(written, frame->header, frame->body);
  FrameDecoder second_decoder;
  const Frame again = second_decoder.Decode(written).value();
  const auto plain = [](const Frame& of) {
    const Header& header = of.header;
    return std::tie(header.code, header.opaque, header.flags, header.version, header.language,
                    header.remark, of.body);
  };
  SETTLE_CHECK(plain(again) == plain(*frame));
  SETTLE_CHECK(std::ranges::equal(again.header.fields, frame->header.fields, [](Field a, Field b) {
    return a.name == b.name && a.value == b.value;
  }));
}

// Supplies the lengths, which a fuzzer is slow to keep in step.
void CheckHeader(Encoding encoding, std::string_view header) {
  std::string frame;
  AppendBig(frame, static_cast<uint32_t>(sizeof(uint32_t) + header.size()));
  AppendBig(frame, static_cast<uint32_t>(static_cast<uint32_t>(encoding) << 24 | header.size()));
  CheckFrame(frame.append(header));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string input(data, size);
  CheckFrame(input);
  CheckHeader(Encoding::kBinary, input);
  CheckHeader(Encoding::kJson, input);
  CheckHeader(Encoding::kJson, R"({"code":1,"extFields":{"a":)" + input + "}}");
  return 0;
}

}  // namespace settle::wire
