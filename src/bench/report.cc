#include "bench/report.h"

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

namespace settle::bench {
namespace {

double Millis(std::chrono::duration<double, std::milli> time) { return time.count(); }

double MessagesPerSecond(const Report& report) {
  return static_cast<double>(report.messages) / report.elapsed.count();
}

double MegabytesPerSecond(const Report& report) {
  return static_cast<double>(report.body_bytes) / 1e6 / report.elapsed.count();
}

// Requires: report.cpu.
double CpuMicrosEach(const Report& report) {
  return report.cpu->count() * 1e6 / static_cast<double>(report.messages);
}

}  // namespace

void Report::CountError(std::string_view what) {
  if (errors++ == 0) first_error = what;
}

void Report::Add(const Report& later) {
  elapsed += later.elapsed;
  messages += later.messages;
  body_bytes += later.body_bytes;
  latencies.Add(later.latencies);
  if (errors == 0) first_error = later.first_error;
  errors += later.errors;
}

std::string Report::ToText() const {
  const std::string cost = cpu ? fmt::format(", {:.2f} µs of CPU each", CpuMicrosEach(*this)) : "";
  return fmt::format(
      "{} messages in {:.2f} s: {:.0f} messages/s, {:.1f} MB/s{}; "
      "p50 {:.3f} ms, p99 {:.3f} ms, max {:.3f} ms; {} errors{}{}",
      messages, elapsed.count(), MessagesPerSecond(*this), MegabytesPerSecond(*this), cost,
      Millis(latencies.Percentile(0.5)), Millis(latencies.Percentile(0.99)),
      Millis(latencies.max()), errors, errors > 0 ? ", the first being " : "", first_error);
}

std::string Report::ToJson() const {
  boost::json::object json{
      {"messages", messages},
      {"seconds", elapsed.count()},
      {"messages_per_second", MessagesPerSecond(*this)},
      {"megabytes_per_second", MegabytesPerSecond(*this)},
      {"p50_ms", Millis(latencies.Percentile(0.5))},
      {"p99_ms", Millis(latencies.Percentile(0.99))},
      {"max_ms", Millis(latencies.max())},
      {"errors", errors},
      {"first_error", first_error},
  };
  if (cpu) json["cpu_microseconds"] = CpuMicrosEach(*this);
  return boost::json::serialize(json);
}

}  // namespace settle::bench
