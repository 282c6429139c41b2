// A disk with a volatile write cache, as one FUSE file to put a loop device on.
//
//   volatile_disk IMAGE MOUNT_FILE SEED
//
// Writes reach IMAGE only when they are flushed. After SIGUSR1 the power fails during the next
// flush: a random part of the unflushed sectors reaches IMAGE, and all later I/O fails.

#define FUSE_USE_VERSION 31

#include <fcntl.h>
#include <fuse.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <set>
#include <span>
#include <string>
#include <thread>

namespace {

constexpr size_t kSectorBytes = 512;

// Long enough for an acknowledgement that did not wait for the flush to reach its client.
constexpr std::chrono::milliseconds kLastFlushTime{200};

volatile std::sig_atomic_t power_is_failing = 0;

std::span<char> Map(const char* path, int sharing) {
  const size_t size = std::filesystem::file_size(path);
  const int descriptor = ::open(path, O_RDWR | O_CLOEXEC);
  void* const bytes = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, sharing, descriptor, 0);
  if (bytes == MAP_FAILED) {
    std::perror(path);
    std::abort();
  }
  ::close(descriptor);
  return {static_cast<char*>(bytes), size};
}

// Methods return what FUSE expects: a count or zero, or a negated errno.
class VolatileDisk {
 public:
  VolatileDisk(const char* image, unsigned long seed)
      : durable_(Map(image, MAP_SHARED)), cached_(Map(image, MAP_PRIVATE)), random_(seed) {}

  [[nodiscard]] size_t size() const { return cached_.size(); }

  [[nodiscard]] int Read(size_t offset, std::span<char> into) const {
    if (!CanReach(offset + into.size())) return -EIO;
    std::ranges::copy(cached_.subspan(offset, into.size()), into.begin());
    return static_cast<int>(into.size());
  }

  int Write(size_t offset, std::span<const char> bytes) {
    const size_t end = offset + bytes.size();
    if (!CanReach(end)) return -EIO;
    std::ranges::copy(bytes, cached_.subspan(offset).begin());
    for (size_t sector = offset / kSectorBytes; sector * kSectorBytes < end; ++sector) {
      unflushed_.insert(sector);
    }
    return static_cast<int>(bytes.size());
  }

  int Flush() {
    if (powered_ && power_is_failing != 0) LosePower();
    if (!powered_) return -EIO;
    for (const size_t sector : unflushed_) Persist(sector);
    unflushed_.clear();
    return 0;
  }

 private:
  [[nodiscard]] bool CanReach(size_t end) const { return powered_ && end <= size(); }

  void Persist(size_t sector) {
    const size_t offset = sector * kSectorBytes;
    std::ranges::copy(cached_.subspan(offset, kSectorBytes), durable_.subspan(offset).begin());
  }

  void LosePower() {
    std::this_thread::sleep_for(kLastFlushTime);
    std::bernoulli_distribution survives(std::uniform_real_distribution(0.1, 0.9)(random_));
    for (const size_t sector : unflushed_) {
      if (survives(random_)) Persist(sector);
    }
    powered_ = false;
    std::puts("power is off");
    std::fflush(stdout);
  }

  std::span<char> durable_;
  std::span<char> cached_;
  std::set<size_t> unflushed_;
  std::mt19937_64 random_;
  bool powered_ = true;
};

VolatileDisk& Disk() { return *static_cast<VolatileDisk*>(fuse_get_context()->private_data); }

fuse_operations Operations() {
  fuse_operations operations{};
  operations.getattr = [](const char*, struct stat* status, fuse_file_info*) {
    status->st_mode = S_IFREG | 0600;
    status->st_nlink = 1;
    status->st_size = static_cast<off_t>(Disk().size());
    return 0;
  };
  operations.open = [](const char*, fuse_file_info* file) {
    // Otherwise the kernel's own cache would stand in front of this one.
    file->direct_io = 1;
    return 0;
  };
  operations.read = [](const char*, char* into, size_t size, off_t offset, fuse_file_info*) {
    return Disk().Read(offset, {into, size});
  };
  operations.write = [](const char*, const char* from, size_t size, off_t offset, fuse_file_info*) {
    return Disk().Write(offset, {from, size});
  };
  operations.fsync = [](const char*, int, fuse_file_info*) { return Disk().Flush(); };
  return operations;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: volatile_disk IMAGE MOUNT_FILE SEED\n", stderr);
    return 2;
  }
  VolatileDisk disk(argv[1], std::stoul(argv[3]));
  std::signal(SIGUSR1, [](int) { power_is_failing = 1; });

  std::string foreground = "-f";
  std::string one_thread = "-s";
  std::array arguments{argv[0], foreground.data(), one_thread.data(), argv[2]};
  const fuse_operations operations = Operations();
  return fuse_main(arguments.size(), arguments.data(), &operations, &disk);
}
