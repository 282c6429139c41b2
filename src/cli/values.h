#pragma once

#include <charconv>
#include <concepts>
#include <string_view>
#include <type_traits>

#include "base/durations.h"
#include "base/result.h"
#include "base/text.h"

// Strict readers for the values of options and settings. A failure leaves `into` as it was, and
// its message reads on from the value's name: "--flush" + " is 'x', but must be sync or async".

namespace settle::cli {

inline tl::unexpected<Error> MustBe(std::string_view text, std::string_view allowed) {
  return Fail(Code::kInvalid, "is {}, but must be {}", Quoted(text), allowed);
}

template <std::integral T>
Status ReadNumber(std::string_view text, std::type_identity_t<T> least,
                  std::type_identity_t<T> most, T& into) {
  const std::optional<T> number = ParseNumber<T>(text);
  if (!number || *number < least || *number > most) {
    return MustBe(text, fmt::format("a whole number from {} to {}", least, most));
  }
  into = *number;
  return {};
}

// A decimal such as 10 or 0.5, up to a year.
inline Status ReadSeconds(std::string_view text, double& into) {
  double seconds = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), seconds, std::chars_format::fixed);
  const bool in_range = seconds >= 0 && seconds <= 365 * 24 * 3600;
  if (error != std::errc() || end != text.end() || !in_range) {
    return MustBe(text, "a number of seconds, such as 10 or 0.5");
  }
  into = seconds;
  return {};
}

inline Status ReadDuration(std::string_view text, Duration& into) {
  const std::optional<Duration> time = text == "0" ? 0ms : ParseDuration(text);
  if (!time) return MustBe(text, kDurationForms);
  into = *time;
  return {};
}

inline Status ReadSwitch(std::string_view text, bool& into) {
  const bool on = text == "true" || text == "1";
  if (!on && text != "false" && text != "0") return MustBe(text, "true or false");
  into = on;
  return {};
}

}  // namespace settle::cli
