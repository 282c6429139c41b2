#include "base/bytes.h"
#include "base/check.h"
#include "base/fake_disk.h"
#include "store/backup_format.h"
#include "store/sealed_file.h"

// The input is a manifest and then raw pieces. It is sealed here, or it would never pass a
// checksum.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string manifest = settle::store::Seal(input.substr(0, input.find("\xff\xff")));
  std::string backup;
  settle::AppendBig(backup, static_cast<uint32_t>(manifest.size()));
  backup.append(manifest).append(input);

  settle::FakeDisk disk(1);
  const auto read = [&backup](size_t wanted) {
    std::string bytes = backup.substr(0, wanted);
    backup.erase(0, wanted);
    return bytes;
  };
  if (!settle::store::Unpack(read, disk)) return 0;
  for (const std::string& name : disk.List("").value_or(std::vector<std::string>())) {
    SETTLE_CHECK(name == "log" || name == "checkpoints");
  }
  return 0;
}
