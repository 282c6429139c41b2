#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/disk.h"
#include "base/ids.h"
#include "base/units.h"
#include "wire/stored_message.h"

// The bytes of the log, as docs/disk-format.md describes them.

namespace settle::store {

constexpr uint16_t kFormatVersion = 1;

constexpr size_t kBatchHeaderBytes = 36;
constexpr size_t kRecordHeaderBytes = 9;
constexpr size_t kMaxBatchBytes = 16 * kMiB;

// A batch is the unit of atomicity: recovery keeps all of its records, or none.
struct BatchHeader {
  Position position{};
  uint32_t size = 0;  // With this header, without the padding.
  Epoch epoch{};
  Position synced{};            // All before this was durable when the batch was written.
  bool closes_segment = false;  // The next batch is in a new file, which already exists.

  [[nodiscard]] Position end() const { return position + RoundUp(size, kBlockBytes); }
};

enum class RecordKind : uint8_t {
  kQueuedMessage = 1,
  kWaitingMessage = 2,
  kChange = 3,  // Anything else; only the broker knows what it means.
};

struct Record {
  Position position{};
  RecordKind kind{};
  std::string_view payload;

  [[nodiscard]] size_t size() const { return kRecordHeaderBytes + payload.size(); }
};

// Every checksum covers the log's id and the position, so bytes that are intact but belong
// elsewhere fail like damaged ones.
class LogFormat {
 public:
  explicit LogFormat(uint64_t log_id) : log_id_(log_id) {}

  [[nodiscard]] uint64_t log_id() const { return log_id_; }

  void WriteBatchHeader(char* to, const BatchHeader& header) const;

  // Fills in the header of a record whose payload is already in place behind it.
  void WriteRecordHeader(std::span<char> record, Position position, RecordKind kind) const;

  // Each reads from the front of `bytes`, and gives nothing unless what is there is intact.
  [[nodiscard]] std::optional<BatchHeader> ReadBatchHeader(std::string_view bytes,
                                                           Position position) const;
  [[nodiscard]] std::optional<Record> ReadRecord(std::string_view bytes, Position position) const;

  // Reads a batch's records from its `bytes`. Gives the position of the first that is not intact.
  [[nodiscard]] std::optional<Position> ReadRecords(const BatchHeader& batch,
                                                    std::string_view bytes,
                                                    std::vector<Record>& into) const;

  // The size that an unchecked record header claims, or 0 if there is too little to tell.
  static size_t ClaimedRecordSize(std::string_view bytes);

 private:
  [[nodiscard]] uint32_t Checksum(std::string_view bytes, Position position) const;

  uint64_t log_id_;
};

RecordKind KindOf(const wire::StoredMessage& stored);
size_t PayloadSize(const wire::StoredMessage& stored);
void WritePayload(char* to, const wire::StoredMessage& stored);

// Nothing if the record is not a message.
std::optional<wire::StoredMessage> ReadMessage(const Record& record);

}  // namespace settle::store
