#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/result.h"

namespace settle::client {

// Calls the program's code, which gives a Result. An exception becomes a failure.
template <typename Call>
std::invoke_result_t<Call> Shielded(std::string_view whose, Call call) {
  try {
    return call();
  } catch (const std::exception& thrown) {
    return Fail(Code::kUnknownOutcome, "{} threw: {}", whose, thrown.what());
  } catch (...) {
    return Fail(Code::kUnknownOutcome, "{} threw something that is no std::exception", whose);
  }
}

// Passes errors to the program's `on_error`, one at a time, or else logs them. Thread-safe.
class Reporter {
 public:
  explicit Reporter(std::function<void(const Error&)> on_error) : on_error_(std::move(on_error)) {}

  // `doing` says what failed, as in "cannot read topic 'paid'".
  void Report(std::string_view doing, const Error& error);

 private:
  std::mutex mutex_;
  std::function<void(const Error&)> on_error_;
};

}  // namespace settle::client
