#include "base/logging.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>

#include "base/text.h"

namespace settle {
namespace {

spdlog::logger& Logger() {
  static spdlog::logger logger = [] {
    spdlog::logger made("settle", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %l: %v");
    return made;
  }();
  return logger;
}

spdlog::level::level_enum LevelOf(Severity severity) {
  switch (severity) {
    case Severity::kInfo:
      return spdlog::level::info;
    case Severity::kWarning:
      return spdlog::level::warn;
    case Severity::kError:
      return spdlog::level::err;
    case Severity::kNothing:
      break;
  }
  return spdlog::level::off;
}

// Clients can cause lines at will, and must not fill a disk with them.
class FloodGuard {
 public:
  static constexpr int kLinesPerPeriod = 100;
  static constexpr std::chrono::seconds kPeriod{10};

  // The line's place in this period, from 1.
  int Count() {
    const std::lock_guard lock(mutex_);
    if (const auto now = std::chrono::steady_clock::now(); now >= period_end_) {
      period_end_ = now + kPeriod;
      lines_ = 0;
    }
    return ++lines_;
  }

 private:
  std::mutex mutex_;
  std::chrono::steady_clock::time_point period_end_;
  int lines_ = 0;
};

// A fault that is met at every retry is worth a line a minute.
class EchoGuard {
 public:
  bool Repeats(std::string_view text) {
    const std::lock_guard lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (text == last_ && now - written_at_ < std::chrono::minutes(1)) return true;
    last_ = text;
    written_at_ = now;
    return false;
  }

 private:
  std::mutex mutex_;
  std::string last_;
  std::chrono::steady_clock::time_point written_at_;
};

}  // namespace

void LogLine(Severity severity, std::string_view text) {
  static EchoGuard echoes;
  if (echoes.Repeats(text)) return;
  static std::array<FloodGuard, 4> guards;
  const int place = guards.at(static_cast<size_t>(severity)).Count();
  if (place > FloodGuard::kLinesPerPeriod) return;
  if (place == FloodGuard::kLinesPerPeriod) text = "too many lines like these; pausing them";
  Logger().log(LevelOf(severity), EscapeControls(text));
}

void SetLogThreshold(Severity severity) { Logger().set_level(LevelOf(severity)); }

}  // namespace settle
