#include "base/check.h"
#include "base/fake_disk.h"
#include "store/extent.h"
#include "store/kept_file.h"
#include "store/sealed_file.h"

// Checksums would stop nearly every input at the door, so the input is also given valid ones.
namespace settle::store {
namespace {

void ReadAsRecord(const std::string& input) {
  const LogFormat format(1);
  const Position position{kBlockBytes};
  std::ignore = format.ReadBatchHeader(input, position);
  std::ignore = format.ReadRecord(input, position);

  std::string bytes = std::string(kRecordHeaderBytes, '\0') + input;
  format.WriteRecordHeader(bytes, position, RecordKind::kQueuedMessage);
  const Record record = format.ReadRecord(bytes, position).value();
  SETTLE_CHECK(record.payload == input);
  SETTLE_CHECK(!format.ReadRecord(bytes, position + 1));
  if (const auto stored = ReadMessage(record)) SETTLE_CHECK(stored->record_bytes() <= bytes.size());
}

void ReadAsKeptFile(const std::string& bytes) {
  FakeDisk disk;
  SETTLE_CHECK(WriteWholeFile(disk, "kept", bytes));
  const Result<KeptMap> map = KeptMap::Read(*disk.Open("kept", {}).value(), {}, "kept");
  for (size_t index = 0; map && index < map->size(); ++index) {
    std::ignore = map->Find(map->At(index).position);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string input(data, size);
  if (const auto extent = Extent::FromFileName(input)) SETTLE_CHECK(extent->FileName() == input);
  ReadAsRecord(input);
  ReadAsKeptFile(input);
  std::string sealed = Seal(input);
  AppendBig(sealed, static_cast<uint32_t>(sealed.size()));
  ReadAsKeptFile(sealed);
  return 0;
}

}  // namespace settle::store
