#include "store/database.h"

#include "base/units.h"

namespace settle::store {

Status AddRangeRemovals(const Database& database, std::string_view from, std::string_view to,
                        RowChanges& changes) {
  return database.Scan(from, to, [&changes](auto key, auto /*value*/) {
    changes.emplace(key, std::nullopt);
    return true;
  });
}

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
