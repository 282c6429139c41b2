#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/units.h"
#include "broker/rules.h"
#include "http/problem.h"
#include "http/request.h"

namespace settle::http {

constexpr size_t kMaxHeadBytes = 48 * kKiB;
constexpr size_t kMaxRequestBodyBytes = broker::kMaxBodyBytes;

// Finds the requests in one connection's input. Between calls it keeps no copy of them, so all
// that a peer can make the server hold is in the stream's buffer, and under its limits.
class RequestReader {
 public:
  struct Reading {
    std::optional<Request> request;  // If it is all there. Valid until the next call.
    size_t size = 0;                 // Of the whole request in the input, if that is known yet.
    bool send_continue = false;      // The client awaits "100 Continue". Said once a request.
  };

  RequestReader();
  ~RequestReader();

  // `input` starts with a request. Until that is whole, each call must repeat the input of the one
  // before. After a failure, there is no telling where the next request starts.
  tl::expected<Reading, Problem> Read(std::string_view input);

  // Frees what the last request pointed into.
  void Release();

 private:
  class Parser;

  std::unique_ptr<Parser> chunks_;  // Has checked the part of a chunked request that has come.
  std::string joined_body_;
  bool continued_ = false;
};

}  // namespace settle::http
