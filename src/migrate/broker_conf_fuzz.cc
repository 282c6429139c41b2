#include "base/check.h"
#include "base/utf8.h"
#include "migrate/broker_conf.h"

// Whatever precedes it, a secret that has a line of its own is never shown.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view given(data, size);
  constexpr std::string_view kSecret = "0pen5esame";
  if (given.find("esame") != std::string_view::npos) return 0;
  const std::string file = fmt::format("{}\nsecretKey={}\n", given, kSecret);
  const auto translation = settle::migrate::TranslateBrokerConf(file);
  std::string shown = translation ? translation->toml : translation.error().message;
  if (translation) {
    for (const std::string& warning : translation->warnings) shown += warning;
  }
  SETTLE_CHECK(settle::IsUtf8(shown) && shown.find(kSecret) == std::string::npos);
  return 0;
}
