#pragma once

#include <string_view>

#include "base/pages.h"
#include "base/units.h"

namespace settle::node {

// Knows most of the keys that have no row, in fixed memory. With ten million keys in it, it is
// unsure of one in three hundred others.
class KeyFilter {
 public:
  KeyFilter() { bits_.PreferHuge(); }

  void Add(std::string_view key);
  [[nodiscard]] bool MayHave(std::string_view key) const;

 private:
  Pages bits_{16 * kMiB};
};

}  // namespace settle::node
