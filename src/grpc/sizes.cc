#include "grpc/sizes.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "grpc/limits.h"

namespace settle::grpc {
namespace {

Outcome<> CheckAtMost(std::string_view what, size_t size, size_t most) {
  if (size <= most) return {};
  return Refuse(v2::PAYLOAD_TOO_LARGE, "{} {} bytes; the limit is {}", what, size, most);
}

// Calls visit(bytes) for each field with that number, as far as `message` is well formed.
template <typename Visit>
void ForEachField(std::string_view message, int number, Visit visit) {
  using Format = google::protobuf::internal::WireFormatLite;
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(message.data()),
                                            static_cast<int>(message.size()));
  while (const uint32_t tag = in.ReadTag()) {
    int size = 0;
    if (tag != Format::MakeTag(number, Format::WIRETYPE_LENGTH_DELIMITED)) {
      if (!Format::SkipField(&in, tag)) return;
    } else if (in.ReadVarintSizeAsInt(&size) && in.Skip(size)) {
      visit(message.substr(in.CurrentPosition() - size, size));
    } else {
      return;
    }
  }
}

}  // namespace

Outcome<> CheckSmall(std::string_view request) {
  return CheckAtMost("the request is", request.size(), kSmallRequestBytes);
}

Outcome<> CheckSettingsSize(std::string_view request) {
  return CheckAtMost("the settings are", request.size(), kMaxBytesBesideBodies / 4);
}

Outcome<> CheckSendSize(std::string_view request) {
  if (request.size() <= kMaxBytesBesideBodies) return {};
  return CheckAtMost("beside their bodies, the messages are",
                     request.size() - BytesOfBodies(request), kMaxBytesBesideBodies);
}

size_t BytesOfBodies(std::string_view request) {
  size_t bytes = 0;
  ForEachField(request, v2::SendMessageRequest::kMessagesFieldNumber, [&](std::string_view each) {
    ForEachField(each, v2::Message::kBodyFieldNumber,
                 [&](std::string_view body) { bytes += body.size(); });
  });
  return bytes;
}

}  // namespace settle::grpc
