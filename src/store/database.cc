#include "store/database.h"

#include "base/units.h"

namespace settle::store {

Status EditRows(Database& database, std::string from, std::string_view to, const RowEdit& edit) {
  constexpr size_t kBytesAtOnce = 2 * kMiB;
  constexpr size_t kBytesPerChange = 128;
  for (bool more = true; std::exchange(more, false);) {
    RowChanges changes;
    size_t bytes = 0;
    SETTLE_TRY(database.Scan(std::string(from), to, [&](auto key, auto value) {
      more = bytes >= kBytesAtOnce;
      if (more) {
        from = key;
      } else {
        edit(key, value, changes);
        const auto change = changes.find(key);
        if (change != changes.end()) bytes += kBytesPerChange + change->second.value_or("").size();
      }
      return !more;
    }));
    SETTLE_TRY(database.Write(changes));
  }
  return {};
}

Status EraseRows(Database& database, std::string from, std::string_view to) {
  return EditRows(database, std::move(from), to, [](auto key, auto /*value*/, RowChanges& changes) {
    changes.emplace(key, std::nullopt);
  });
}

}  // namespace settle::store
