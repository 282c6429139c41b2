#include "store/database.h"

#include "base/units.h"

namespace settle::store {

Status EraseRows(Database& database, std::string from, std::string_view to) {
  constexpr size_t kRowsAtOnce = 16 * kKiB;
  while (true) {
    RowChanges removals;
    SETTLE_TRY(database.Scan(from, to, [&removals](auto key, auto /*value*/) {
      removals.emplace_hint(removals.end(), key, std::nullopt);
      return removals.size() < kRowsAtOnce;
    }));
    SETTLE_TRY(database.Write(removals));
    if (removals.size() < kRowsAtOnce) return {};
    from = removals.rbegin()->first;
  }
}

}  // namespace settle::store
