#include "client/reporter.h"

#include "base/logging.h"

namespace settle::client {

void Reporter::Report(std::string_view doing, const Error& error) {
  const Error whole{error.code, fmt::format("{}: {}", doing, error.message)};
  if (!on_error_) return LogWarning("settle: {}", whole.message);
  const std::lock_guard lock(mutex_);
  const Status heard = Shielded("on_error", [&] {
    on_error_(whole);
    return Status();
  });
  if (!heard) LogWarning("settle: {}; and {}", whole.message, heard.error().message);
}

}  // namespace settle::client
