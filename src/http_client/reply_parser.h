#pragma once

#include <memory>
#include <string_view>

#include "http_client/request.h"

namespace settle::http_client {

// Reads replies as their bytes arrive, and passes over interim ones such as 103.
class ReplyParser {
 public:
  enum class State : uint8_t {
    kUnfinished,
    kFinished,      // And another may follow on the connection.
    kFinishedLast,  // The connection is of no further use.
    kMalformed,
  };

  ReplyParser();
  ~ReplyParser();

  // Call it before each reply.
  void Expect(size_t max_body_bytes);

  // No bytes mean that the connection has closed.
  State Add(std::string_view bytes);

  // Requires: it has finished.
  Reply Take();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace settle::http_client
