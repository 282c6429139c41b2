#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>
#include <utility>

namespace settle {

enum class Severity : uint8_t { kInfo, kWarning, kError, kNothing };

// Writes one line to standard error. Control characters are escaped, so text from a client cannot
// forge a line. Each severity gets at most 100 lines in 10 seconds. Thread-safe.
void LogLine(Severity severity, std::string_view text);

// Drops lines below `severity`.
void SetLogThreshold(Severity severity);

template <typename... Args>
void LogInfo(fmt::format_string<Args...> format, Args&&... args) {
  LogLine(Severity::kInfo, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void LogWarning(fmt::format_string<Args...> format, Args&&... args) {
  LogLine(Severity::kWarning, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void LogError(fmt::format_string<Args...> format, Args&&... args) {
  LogLine(Severity::kError, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace settle
