#include <map>
#include <set>
#include <vector>

#include "base/archive.h"
#include "base/check.h"
#include "base/time.h"

namespace settle {
namespace {

struct Inner {
  int8_t small = 0;
  std::optional<std::string> text;

  bool operator==(const Inner&) const = default;
};

struct Outer {
  std::vector<std::variant<bool, uint64_t, Inner, WallTime>> list;
  std::map<std::string, Inner> map;
  std::set<QueueId> queues;

  bool operator==(const Outer&) const = default;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (const auto value = Decode<Outer>({data, size})) {
    SETTLE_CHECK(Decode<Outer>(Encode(*value)) == value);
  }
  return 0;
}

}  // namespace settle
