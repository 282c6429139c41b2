#include "store/fake_database.h"

#include <utility>

#include "base/archive.h"
#include "base/hash_map.h"
#include "store/sealed_file.h"

namespace settle::store {
namespace {

using Rows = std::map<std::string, std::string, std::less<>>;

Status Save(Disk& disk, const std::string& path, const Rows& rows) {
  SETTLE_TRY(disk.MakeDirectory(path));
  SETTLE_TRY(WriteSealedFile(disk, path + "/rows.new", Encode(rows)));
  SETTLE_TRY(disk.Rename(path + "/rows.new", path + "/rows"));
  return disk.SyncDirectory(path);
}

Result<Rows> Load(Disk& disk, const std::string& path) {
  SETTLE_ASSIGN(const std::string bytes, ReadSealedFile(disk, path + "/rows"));
  return Decode<Rows>(bytes).value();
}

class FakeDatabase final : public Database {
 public:
  FakeDatabase(Disk& disk, std::string path, Rows rows)
      : disk_(disk), path_(std::move(path)), rows_(std::move(rows)) {}

  Result<std::optional<std::string>> Get(std::string_view key) const override {
    const std::string* value = FindIn(rows_, key);
    if (value == nullptr) return std::nullopt;
    return *value;
  }

  Status Scan(std::string_view from, std::string_view to, const Visit& visit) const override {
    auto row = rows_.lower_bound(from);
    while (row != rows_.end() && row->first < to && visit(row->first, row->second)) ++row;
    return {};
  }

  Status Write(const RowChanges& changes) override {
    Rows changed = rows_;
    for (const auto& [key, value] : changes) {
      changed.erase(key);
      if (value) changed.emplace(key, *value);
    }
    SETTLE_TRY(Save(disk_, path_, changed));
    rows_ = std::move(changed);
    return {};
  }

  Status Compact(std::string_view /*from*/, std::string_view /*to*/) override { return {}; }

  Status CopyTo(const std::string& path) override { return Save(disk_, path, rows_); }

 private:
  Disk& disk_;
  std::string path_;
  Rows rows_;
};

}  // namespace

Result<std::unique_ptr<Database>> FakeDatabaseEngine::Open(const std::string& path) {
  Rows rows;
  if (disk_.Open(path + "/rows", {})) {
    SETTLE_ASSIGN(rows, Load(disk_, path));
  }
  return std::make_unique<FakeDatabase>(disk_, path, std::move(rows));
}

Result<std::unique_ptr<Database>> FakeDatabaseEngine::OpenFromCopy(const std::string& copy,
                                                                   const std::string& path) {
  SETTLE_ASSIGN(Rows rows, Load(disk_, copy));
  return std::make_unique<FakeDatabase>(disk_, path, std::move(rows));
}

}  // namespace settle::store
