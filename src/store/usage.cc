#include "store/usage.h"

#include <map>

#include "base/archive.h"

namespace settle::store {
namespace {

// A row's key goes on with the coverage of the checkpoint that saved it.
std::string UsagePrefix(Position base) {
  std::string key = "u";
  AppendBig(key, Raw(base));
  return key;
}

}  // namespace

void AddUsageRows(const IndexRuns& runs, const Segments& segments, Position coverage,
                  RowChanges& rows) {
  std::map<Position, std::vector<Usage>> by_segment;
  for (const auto& [queue, run] : runs) {
    Usage* usage = nullptr;
    Position segment_end{};
    for (QueueOffset offset = run.first; const IndexEntry& entry : run.entries) {
      if (usage == nullptr || entry.position >= segment_end) {
        usage = &by_segment[segments.BaseOf(entry.position)].emplace_back(Usage{{queue, offset}});
        segment_end = segments.BaseAfter(entry.position).value_or(coverage);
      }
      usage->range.end = ++offset;
      usage->bytes += entry.size;
    }
  }
  for (const auto& [base, usages] : by_segment) {
    std::string key = UsagePrefix(base);
    AppendBig(key, Raw(coverage));
    rows.emplace(std::move(key), Encode(usages));
  }
}

Status ForEachUsage(const Database& database, Position from, Position to,
                    const std::function<Status(Position, const Usage&)>& visit) {
  const auto visit_row = [&visit](std::string_view key, std::string_view row) -> Status {
    const auto usages = Decode<std::vector<Usage>>(row);
    if (!usages) return NeedsRebuild("a row of the index cannot be read");
    for (const Usage& usage : *usages) {
      SETTLE_TRY(visit(Position{LoadBig<uint64_t>(&key[1])}, usage));
    }
    return {};
  };
  Status visited;
  SETTLE_TRY(database.Scan(UsagePrefix(from), UsagePrefix(to), [&](auto key, auto row) {
    return (visited = visit_row(key, row)).has_value();
  }));
  return visited;
}

Status ReplaceUsage(Database& database, Position from, Position to,
                    const std::vector<Usage>& left) {
  RowChanges rows;
  SETTLE_TRY(AddRangeRemovals(database, UsagePrefix(from), UsagePrefix(to), rows));
  if (!left.empty()) rows[UsagePrefix(from)] = Encode(left);
  return database.Write(rows);
}

}  // namespace settle::store
