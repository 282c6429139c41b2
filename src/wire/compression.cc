#include "wire/compression.h"

#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <span>

#include "base/check.h"

namespace settle::wire {
namespace {

constexpr int32_t kCompressed = 0x1;
constexpr int32_t kCodecBits = 0x700;
constexpr int32_t kLz4Codec = 0x100;
constexpr int32_t kZstdCodec = 0x200;
constexpr int32_t kZlibCodec = 0x300;  // Older clients name no codec, and mean this.

// What one call of a library did.
struct Inflated {
  size_t read = 0;
  size_t written = 0;
  bool damaged = false;
  bool frame_ended = false;
};

// Calls step(input, room) until the input is used up.
template <typename Step>
Result<std::string> Inflate(std::string_view codec, std::string_view input, size_t max_bytes,
                            Step step) {
  std::string plain;
  size_t size = 0;
  while (true) {
    if (size == plain.size()) plain.resize(std::min(2 * size + 16 * kKiB, max_bytes + 1));
    const Inflated did = step(input, std::span(plain).subspan(size));
    if (did.damaged || did.read + did.written == 0) {
      return Fail(Code::kBadMessage, "the body is marked as {}, and is damaged", codec);
    }
    input.remove_prefix(did.read);
    size += did.written;
    if (size > max_bytes) {
      return Fail(Code::kBadMessage, "the body inflates to more than {} bytes", max_bytes);
    }
    if (did.frame_ended && input.empty()) break;
  }
  plain.resize(size);
  return plain;
}

Result<std::string> InflateZlib(std::string_view body, size_t max_bytes) {
  z_stream stream{};
  constexpr int kOrGzip = 32;  // Some gRPC clients mean one form by that name, and some the other.
  SETTLE_CHECK(inflateInit2(&stream, MAX_WBITS + kOrGzip) == Z_OK);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  return Inflate("zlib", body, max_bytes, [&](std::string_view input, std::span<char> room) {
    stream.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream.avail_in = input.size();
    stream.next_out = reinterpret_cast<Bytef*>(room.data());
    stream.avail_out = room.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    return Inflated{input.size() - stream.avail_in, room.size() - stream.avail_out,
                    status != Z_OK && status != Z_STREAM_END, status == Z_STREAM_END};
  });
}

Result<std::string> InflateLz4(std::string_view body, size_t max_bytes) {
  LZ4F_dctx* context = nullptr;
  SETTLE_CHECK(LZ4F_createDecompressionContext(&context, LZ4F_VERSION) == 0);
  const std::unique_ptr<LZ4F_dctx, size_t (*)(LZ4F_dctx*)> owner(context,
                                                                 LZ4F_freeDecompressionContext);
  return Inflate("LZ4", body, max_bytes, [&](std::string_view input, std::span<char> room) {
    size_t read = input.size();
    size_t written = room.size();
    const size_t status =
        LZ4F_decompress(context, room.data(), &written, input.data(), &read, nullptr);
    return Inflated{read, written, LZ4F_isError(status) != 0, status == 0};
  });
}

Result<std::string> InflateZstd(std::string_view body, size_t max_bytes) {
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx);
  SETTLE_CHECK(context != nullptr);
  return Inflate("zstd", body, max_bytes, [&](std::string_view input, std::span<char> room) {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const size_t status = ZSTD_decompressStream(context.get(), &out, &in);
    return Inflated{in.pos, out.pos, ZSTD_isError(status) != 0, status == 0};
  });
}

}  // namespace

Result<std::string> PlainBody(const Message& message, size_t max_bytes) {
  if ((message.system_flags & kCompressed) == 0) return std::string(message.body);
  switch (message.system_flags & kCodecBits) {
    case 0:
    case kZlibCodec:
      return InflateZlib(message.body, max_bytes);
    case kLz4Codec:
      return InflateLz4(message.body, max_bytes);
    case kZstdCodec:
      return InflateZstd(message.body, max_bytes);
    default:
      return Fail(Code::kBadMessage, "the body is compressed with a codec that is not known");
  }
}

}  // namespace settle::wire
