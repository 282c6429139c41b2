#include "base/check.h"
#include "wire/properties.h"

namespace settle::wire {

// Adding or removing one property leaves all the others as they were.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view original(data, size);
  std::string added(original);
  AppendProperty(added, "K", "new");
  SETTLE_CHECK(FindProperty(added, "K") == "new");
  std::string removed(original);
  SetProperty(removed, "K", "");
  SETTLE_CHECK(FindProperty(removed, "K").empty());

  ForEachProperty(original, [&](std::string_view name, std::string_view /*value*/) {
    if (name == "K") return;
    SETTLE_CHECK(FindProperty(added, name) == FindProperty(original, name));
    SETTLE_CHECK(FindProperty(removed, name) == FindProperty(original, name));
  });
  return 0;
}

}  // namespace settle::wire
