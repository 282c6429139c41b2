#include "base/check.h"
#include "wire/message.h"

namespace settle::wire {

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const auto entries = DecodeBatch({data, size});
  if (!entries) return 0;

  std::string written;
  for (const BatchEntry& entry : *entries) AppendBatchEntry(written, entry);
  SETTLE_CHECK(written.size() == size);
  SETTLE_CHECK(DecodeBatch(written).value().size() == entries->size());
  return 0;
}

}  // namespace settle::wire
