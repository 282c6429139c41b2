#pragma once

#include <string>

#include "base/result.h"
#include "messaging.pb.h"

namespace settle::grpc {

// An Error, with the finer code that this protocol has for it.
struct Refusal {
  Refusal(v2::Code why, std::string text) : code(why), message(std::move(text)) {}
  Refusal(Error error);  // Not explicit, so that SETTLE_TRY can pass one on.

  // Whether it was kBusy.
  [[nodiscard]] bool must_wait() const { return code == v2::CODE_UNSPECIFIED; }

  v2::Code code;
  std::string message;
};

template <typename T = void>
using Outcome = tl::expected<T, Refusal>;

template <typename... Args>
[[nodiscard]] tl::unexpected<Refusal> Refuse(v2::Code code, fmt::format_string<Args...> format,
                                             Args&&... args) {
  return tl::unexpected<Refusal>({code, fmt::format(format, std::forward<Args>(args)...)});
}

template <typename T>
Outcome<T> AsOutcome(Result<T> result) {
  return std::move(result).map_error([](Error error) { return Refusal(std::move(error)); });
}

// The same result, but if it is a failure, one with this code.
template <typename T>
Outcome<T> OrRefuse(v2::Code code, Result<T> result) {
  return std::move(result).map_error([code](Error error) {
    return error.code == Code::kBusy ? Refusal(error) : Refusal(code, std::move(error.message));
  });
}

void SetStatus(v2::Status& status, const Outcome<>& outcome);

}  // namespace settle::grpc

namespace settle {

// So that SETTLE_TRY and SETTLE_ASSIGN take an Outcome too.
[[nodiscard]] inline tl::unexpected<grpc::Refusal> Fail(grpc::Refusal refusal) {
  return tl::unexpected(std::move(refusal));
}

}  // namespace settle
