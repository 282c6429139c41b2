#include "store/fake_database.h"

#include <mutex>
#include <utility>

#include "base/archive.h"
#include "base/hash_map.h"
#include "store/sealed_file.h"

namespace settle::store {
namespace {

using AllRows = std::map<std::string, std::string, std::less<>>;

Status Save(Disk& disk, const std::string& path, const AllRows& rows) {
  SETTLE_TRY(disk.MakeDirectory(path));
  SETTLE_TRY(WriteSealedFile(disk, path + "/rows.new", Encode(rows)));
  SETTLE_TRY(disk.Rename(path + "/rows.new", path + "/rows"));
  return disk.SyncDirectory(path);
}

Result<AllRows> Load(Disk& disk, const std::string& path) {
  SETTLE_ASSIGN(const std::string bytes, ReadSealedFile(disk, path + "/rows"));
  return Decode<AllRows>(bytes).value();
}

class FakeDatabase final : public Database {
 public:
  FakeDatabase(Disk& disk, std::string path, AllRows rows)
      : disk_(disk), path_(std::move(path)), rows_(std::move(rows)) {}

  Result<std::optional<std::string>> Get(std::string_view key) const override {
    const std::lock_guard lock(mutex_);
    const std::string* value = FindIn(rows_, key);
    if (value == nullptr) return std::nullopt;
    return *value;
  }

  Status Scan(std::string_view from, std::string_view to, const Visit& visit,
              Patience patience) const override {
    const std::lock_guard lock(mutex_);
    if (patience == Patience::kCachedOnly && ++scans_ % 3 == 0) return NotCached();
    auto row = rows_.lower_bound(from);
    while (row != rows_.end() && row->first < to && visit(row->first, row->second)) ++row;
    return {};
  }

  Status Write(const RowChanges& changes) override {
    if (changes.empty()) return {};
    const std::lock_guard lock(mutex_);
    AllRows changed = rows_;
    for (const auto& [key, value] : changes) {
      changed.erase(key);
      if (value) changed.emplace(key, *value);
    }
    SETTLE_TRY(Save(disk_, path_, changed));
    rows_ = std::move(changed);
    return {};
  }

  Status CopyTo(const std::string& path) override {
    const std::lock_guard lock(mutex_);
    return Save(disk_, path, rows_);
  }

 private:
  Disk& disk_;
  std::string path_;
  mutable std::recursive_mutex mutex_;
  mutable int scans_ = 0;
  AllRows rows_;
};

}  // namespace

Result<std::unique_ptr<Database>> FakeDatabaseEngine::Open(const std::string& path) {
  SETTLE_TRY(disk_.MakeDirectory(path));
  AllRows rows;
  if (disk_.Open(path + "/rows", {})) {
    SETTLE_ASSIGN(rows, Load(disk_, path));
  }
  return std::make_unique<FakeDatabase>(disk_, path, std::move(rows));
}

Result<std::unique_ptr<Database>> FakeDatabaseEngine::OpenFromCopy(const std::string& copy,
                                                                   const std::string& path) {
  SETTLE_ASSIGN(AllRows rows, Load(disk_, copy));
  return std::make_unique<FakeDatabase>(disk_, path, std::move(rows));
}

}  // namespace settle::store
