#include "grpc/sentry.h"

#include <algorithm>
#include <utility>

#include "base/ids.h"
#include "grpc/limits.h"

namespace settle::grpc {
namespace {

constexpr size_t kPrefixBytes = 5;

}  // namespace

Status Sentry::FromClient(std::string_view bytes) {
  const Frame frame = Frame::Of(bytes);
  if (frame.type == Frame::Type::kHeaders || frame.type == Frame::Type::kContinuation) {
    SETTLE_TRY(OnHeaders(frame));
  } else if (header_bytes_) {
    return Fail(Code::kInvalid, "it broke off a block of headers");
  }
  // Clients never pad, and grpc++ does not expect it.
  if (frame.type == Frame::Type::kData && (frame.flags & Frame::kPadded) != 0) {
    return Fail(Code::kInvalid, "it padded its data");
  }
  outlets_.ToEngine(bytes);

  const auto stream = streams_.find(frame.stream);
  if (stream == streams_.end()) return {};
  if (frame.type == Frame::Type::kData) OnData(stream, frame.payload);
  if (frame.type == Frame::Type::kReset) Forget(stream);
  return {};
}

Status Sentry::OnHeaders(const Frame& frame) {
  constexpr size_t kMostHeaderBytes = 16 * kKiB;
  const size_t size = header_bytes_.value_or(0) + Frame::kHeadBytes + frame.payload.size();
  if (size > kMostHeaderBytes) {
    return Fail(Code::kInvalid, "its headers are over {} bytes", kMostHeaderBytes);
  }
  header_bytes_ = (frame.flags & Frame::kEndHeaders) == 0 ? std::optional(size) : std::nullopt;
  if (frame.stream > last_stream_) streams_.try_emplace(last_stream_ = frame.stream);
  return {};
}

void Sentry::OnData(Streams::iterator stream, std::string_view data) {
  Watched& watched = stream->second;
  recent_data_ += data.size();
  while (!data.empty()) {
    if (watched.missing == 0) {
      const std::string_view part = data.substr(0, kPrefixBytes - watched.prefix.size());
      watched.prefix += part;
      data.remove_prefix(part.size());
      SetHeld(watched, watched.held + part.size());
      if (watched.prefix.size() == kPrefixBytes && !OnPrefix(stream)) return;
      continue;
    }
    const size_t size = std::min(data.size(), watched.missing);
    data.remove_prefix(size);
    watched.missing -= size;
    if (!watched.share || watched.waiting()) SetHeld(watched, watched.held + size);
    if (watched.missing == 0) watched.OnWholeMessage();
    // It may be a long poll, and keep its share for long.
    if (watched.missing == 0 && watched.share && watched.share->bytes() <= kSmallRequestBytes) {
      EndShare(watched);
    }
  }
}

bool Sentry::OnPrefix(Streams::iterator stream) {
  Watched& watched = stream->second;
  const std::string prefix = std::exchange(watched.prefix, {});
  const size_t size = LoadBig<uint32_t>(&prefix[1]);
  if (prefix[0] != 0) {
    Refuse(stream, Excuse::kUnserved, "Settle does not take compressed calls");
    return false;
  }
  if (size > kMaxRequestBytes) {
    Refuse(stream, Excuse::kTooLarge,
           fmt::format("the request is {} bytes; the limit is {}", size, kMaxRequestBytes));
    return false;
  }
  EndShare(watched);
  watched.missing = size;
  if (size == 0) watched.OnWholeMessage();
  if (kPrefixBytes + size <= kWindowBytes) return true;
  watched.share.emplace(shares_, size, [this, stream] {
    if (const uint32_t window = std::exchange(stream->second.withheld, 0); window > 0) {
      outlets_.ToClient(NumberFrame(Frame::Type::kWindowUpdate, stream->first, window));
    }
  });
  return true;
}

// What it covered counts against the connection from now on.
void Sentry::EndShare(Watched& watched) {
  if (!watched.share) return;
  if (watched.share->granted()) SetHeld(watched, watched.held + watched.share->bytes());
  watched.share.reset();
}

void Sentry::SetHeld(Watched& watched, size_t bytes) {
  held_ += bytes - std::exchange(watched.held, bytes);
}

void Sentry::FromEngine(std::string_view bytes) {
  const Frame frame = Frame::Of(bytes);
  const auto stream = streams_.find(frame.stream);
  if (stream == streams_.end()) return outlets_.ToClient(bytes);
  Watched& watched = stream->second;
  if (frame.type == Frame::Type::kWindowUpdate && watched.waiting()) {
    watched.withheld += ByteReader(frame.payload).Int<uint32_t>();
    return;
  }
  outlets_.ToClient(bytes);

  const bool answers = frame.type == Frame::Type::kHeaders || frame.type == Frame::Type::kData;
  if (frame.type == Frame::Type::kReset || (answers && (frame.flags & Frame::kEndStream) != 0)) {
    return Forget(stream);
  }
  watched.answered = watched.answered || answers;
  if (answers && watched.missing == 0) {
    watched.share.reset();
    SetHeld(watched, 0);
  }
}

Status Sentry::Sweep() {
  constexpr int kMostSweepsForRequest = 60;
  constexpr int kMostSlowSweeps = 3;
  bool uses_share = false;
  for (auto next = streams_.begin(); next != streams_.end();) {
    const auto stream = next++;
    Watched& watched = stream->second;
    if (!watched.unfinished() || watched.waiting()) continue;
    uses_share = uses_share || watched.share;
    if (++watched.age <= kMostSweepsForRequest) continue;
    if (header_bytes_) return Fail(Code::kForbidden, "it sent its headers too slowly");
    Refuse(stream, Excuse::kTooSlow, "the request took over a minute to arrive");
  }
  const bool slow = std::exchange(recent_data_, 0) < kSmallRequestBytes;
  slow_sweeps_ = slow && uses_share && shares_.within()->contended() ? slow_sweeps_ + 1 : 0;
  if (slow_sweeps_ <= kMostSlowSweeps) return {};
  return Fail(Code::kForbidden, "it sent a large request too slowly while others waited");
}

size_t Sentry::bytes_held() const {
  constexpr size_t kBytesPerCall = 12 * kKiB;
  // Any client has a few calls open. The limit on connections bounds those.
  constexpr size_t kFreeCalls = 4;
  return held_ + ((std::max(streams_.size(), kFreeCalls) - kFreeCalls) * kBytesPerCall);
}

// To grpc++ the client has cancelled, and to the client grpc++ has answered.
void Sentry::Refuse(Streams::iterator stream, Excuse excuse, std::string_view why) {
  constexpr uint32_t kNoError = 0;
  constexpr uint32_t kCancel = 8;
  std::string headers;
  if (!stream->second.answered) {
    headers = LiteralHeader(":status", "200") + LiteralHeader("content-type", "application/grpc");
  }
  headers += LiteralHeader("grpc-status", std::to_string(Raw(excuse)));
  headers += LiteralHeader("grpc-message", why);
  const uint32_t id = stream->first;
  outlets_.ToEngine(NumberFrame(Frame::Type::kReset, id, kCancel));
  outlets_.ToClient(
      Frame{Frame::Type::kHeaders, Frame::kEndHeaders | Frame::kEndStream, id, headers}.Encode() +
      NumberFrame(Frame::Type::kReset, id, kNoError));
  Forget(stream);
}

void Sentry::Forget(Streams::iterator stream) {
  SetHeld(stream->second, 0);
  streams_.erase(stream);
}

}  // namespace settle::grpc
