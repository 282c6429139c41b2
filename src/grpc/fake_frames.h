#pragma once

#include <string>

#include "grpc/frame.h"

// What a client would write.
namespace settle::grpc {

inline std::string HeadersFrame(uint32_t stream, const std::string& method) {
  const std::string headers =
      LiteralHeader(":method", "POST") + LiteralHeader(":scheme", "http") +
      LiteralHeader(":path", "/apache.rocketmq.v2.MessagingService/" + method) +
      LiteralHeader(":authority", "settle") + LiteralHeader("content-type", "application/grpc") +
      LiteralHeader("te", "trailers") + LiteralHeader("x-mq-client-id", "client");
  return Frame{Frame::Type::kHeaders, Frame::kEndHeaders, stream, headers}.Encode();
}

inline std::string MessagePrefix(uint32_t size) {
  std::string prefix(1, '\0');
  AppendBig(prefix, size);
  return prefix;
}

}  // namespace settle::grpc
