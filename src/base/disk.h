#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace settle {

// Direct reads and writes need their memory, offset and size to be multiples of this.
constexpr size_t kBlockBytes = 4096;

// Whether a read may wait for the device. If not, it fails with kBusy unless memory has it all.
enum class Patience : uint8_t { kBlock, kCachedOnly };

inline tl::unexpected<Error> NotCached() { return Fail(Error{Code::kBusy}); }

// An open file. Thread-safe. It stays readable after its name is removed.
// A full disk fails with kNoSpace, and anything else with kIo; every error names the file.
class File {
 public:
  virtual ~File() = default;

  // Returns how many bytes it read, which is less than asked only at the end of the file.
  virtual Result<size_t> Read(uint64_t offset, std::span<char> into) const = 0;
  Result<size_t> Read(uint64_t offset, std::span<char> into, Patience patience) const {
    if (patience == Patience::kBlock) return Read(offset, into);
    return ReadIfCached(offset, into) ? Result<size_t>(into.size()) : NotCached();
  }

  // A power cut may lose any sector of this until Sync() succeeds. A failure may leave a part.
  virtual Status Write(uint64_t offset, std::string_view bytes) = 0;

  // Makes the contents and size durable. Never call it again after a failure: the kernel may have
  // given up on the data, so a second attempt would prove nothing.
  virtual Status Sync() = 0;

  virtual Status Truncate(uint64_t size) = 0;

  // Grows the file to `size` with space that really is set aside on the disk.
  virtual Status Allocate(uint64_t size) = 0;

  [[nodiscard]] virtual Result<uint64_t> Size() const = 0;

 private:
  virtual bool ReadIfCached(uint64_t offset, std::span<char> into) const = 0;
};

struct OpenOptions {
  bool create = false;     // Make the file, or empty it.
  bool direct = false;     // Bypass the page cache; see kBlockBytes.
  bool scattered = false;  // Cache only what is asked for, and read nothing ahead.
};

struct DiskSpace {
  uint64_t total_bytes = 0;
  uint64_t free_bytes = 0;
};

// One data directory; paths are relative to it, and "" is the directory itself. Thread-safe.
// A power cut may undo a create, rename or removal until SyncDirectory() of its parent succeeds.
class Disk {
 public:
  virtual ~Disk() = default;

  // Fails with kNotFound if there is no such file.
  virtual Result<std::shared_ptr<File>> Open(const std::string& path, OpenOptions options) = 0;

  // The names in a directory, sorted. Fails with kNotFound if there is no such directory.
  virtual Result<std::vector<std::string>> List(const std::string& directory) = 0;

  // Succeeds if it exists already.
  virtual Status MakeDirectory(const std::string& path) = 0;

  // Atomic, for a file or a directory. Replaces a file at `to`.
  virtual Status Rename(const std::string& from, const std::string& to) = 0;

  // Removes a file, or a directory with all that is in it. Succeeds if there is nothing there.
  virtual Status Remove(const std::string& path) = 0;

  virtual Status SyncDirectory(const std::string& path) = 0;

  virtual Result<DiskSpace> Space() = 0;

  // The path as a person, or another library, would name it.
  [[nodiscard]] virtual std::string FullPath(const std::string& path) const = 0;
};

Result<std::string> ReadWholeFile(Disk& disk, const std::string& path);

// Creates, writes and syncs a file, but not its directory.
Status WriteWholeFile(Disk& disk, const std::string& path, std::string_view bytes);

}  // namespace settle
