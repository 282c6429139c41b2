#include "cluster/frames.h"

#include "base/archive.h"
#include "store/backup_format.h"

namespace settle::cluster {
namespace {

constexpr size_t kSizesBytes = 2 * sizeof(uint32_t);
constexpr size_t kMostMessageBytes = 64 * kKiB;
constexpr size_t kMostPayloadBytes = store::kMaxPieceBytes - (1 * kMiB);

}  // namespace

void AppendFrame(std::string& out, const Message& message,
                 std::span<const std::string_view> payload) {
  const std::string encoded = Encode(message);
  size_t payload_size = 0;
  for (const std::string_view part : payload) payload_size += part.size();
  AppendBig(out, static_cast<uint32_t>(encoded.size()));
  AppendBig(out, static_cast<uint32_t>(payload_size));
  out += encoded;
  for (const std::string_view part : payload) out += part;
}

Result<Frame> ReadFrame(std::string_view input) {
  if (input.size() < kSizesBytes) return Frame();
  ByteReader in(input);
  const size_t message_size = in.Int<uint32_t>();
  const size_t payload_size = in.Int<uint32_t>();
  if (message_size > kMostMessageBytes || payload_size > kMostPayloadBytes) {
    return Fail(Code::kInvalid, "it sent a frame that is too large");
  }
  Frame frame{kSizesBytes + message_size + payload_size};
  if (input.size() < frame.size) return frame;
  frame.message = Decode<Message>(in.Bytes(message_size));
  frame.payload = in.Bytes(payload_size);
  if (frame.message) return frame;
  return Fail(Code::kUnsupported, "it speaks a later version of the members' protocol than {}",
              kLinkVersion);
}

}  // namespace settle::cluster
