#pragma once

#include <concepts>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "cli/values.h"

// Options that store into a variable, which must outlive them. The help shows its present value
// as the default.

namespace settle::cli {

template <typename T>
std::string WithDefault(std::string_view help, const T& value) {
  return fmt::format("{} (default: {})", help, value);
}

inline auto StoreText(std::string& into) {
  return [&into](std::string_view text) {
    into = text;
    return Status();
  };
}

// An empty one is more likely a shell's unset variable than what was meant.
inline auto StoreName(std::string& into) {
  return [&into](std::string_view text) -> Status {
    if (text.empty()) return Fail(Code::kInvalid, "cannot be empty");
    into = text;
    return {};
  };
}

inline auto AppendText(std::vector<std::string>& into) {
  return [&into](std::string_view text) {
    into.emplace_back(text);
    return Status();
  };
}

inline Option TextOption(const char* name, const char* value_name, std::string& into,
                         std::string_view help) {
  return {name, value_name, into.empty() ? std::string(help) : WithDefault(help, into),
          StoreText(into)};
}

inline Option Required(Option option) {
  option.required = true;
  return option;
}

template <std::unsigned_integral T>
Option CountOption(const char* name, T& into, std::string_view help) {
  return {name, "N", into == 0 ? std::string(help) : WithDefault(help, into),
          [&into](std::string_view text) {
            return ReadNumber(text, 0, std::numeric_limits<T>::max(), into);
          }};
}

inline Option SecondsOption(const char* name, double& into, std::string_view help) {
  return {name, "SECONDS", WithDefault(help, into),
          [&into](std::string_view text) { return ReadSeconds(text, into); }};
}

inline Option DurationOption(const char* name, Duration& into, std::string_view help) {
  return {name, "DURATION", into == 0ms ? std::string(help) : WithDefault(help, DurationText(into)),
          [&into](std::string_view text) { return ReadDuration(text, into); }};
}

inline Option SwitchOption(const char* name, bool& into, const char* help) {
  return {name, "", help, [&into](std::string_view text) { return ReadSwitch(text, into); }};
}

}  // namespace settle::cli
