#include "base/pages.h"

#include <sys/mman.h>

#include "base/check.h"

namespace settle {

Pages::Pages(size_t size)
    : data_(static_cast<char*>(
          ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
      size_(size) {
  SETTLE_CHECK(data_ != MAP_FAILED);
}

Pages::~Pages() { ::munmap(data_, size_); }

void Pages::PreferHuge() { ::madvise(data_, size_, MADV_HUGEPAGE); }

void Pages::Release() { ::madvise(data_, size_, MADV_DONTNEED); }

}  // namespace settle
