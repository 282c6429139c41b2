#pragma once

#include <cstddef>
#include <span>

namespace settle {

// Zeroed memory straight from the kernel, aligned for direct I/O. A page costs nothing until it
// is written, and all of them go back to the kernel on destruction.
class Pages {
 public:
  explicit Pages(size_t size);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  // Asks for 2 MiB pages, which make large direct reads and writes cheaper.
  void PreferHuge();

  // Gives the memory back. It reads as zeros afterwards.
  void Release();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] std::span<char> span() const { return {data_, size_}; }

 private:
  char* data_;
  size_t size_;
};

}  // namespace settle
