#pragma once

#include <boost/endian/conversion.hpp>

#include <concepts>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

// Big-endian integers and raw bytes. Throughout Settle, std::string and std::string_view carry
// bytes as well as text.

namespace settle {

template <std::integral T>
T LoadBig(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return boost::endian::big_to_native(value);
}

template <std::integral T>
void StoreBig(char* to, T value) {
  value = boost::endian::native_to_big(value);
  std::memcpy(to, &value, sizeof value);
}

template <std::integral T>
void AppendBig(std::string& out, T value) {
  value = boost::endian::native_to_big(value);
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// Fills memory that the caller has already sized.
class ByteWriter {
 public:
  explicit ByteWriter(char* to) : next_(to) {}

  template <std::integral T>
  void Int(T value) {
    StoreBig(next_, value);
    next_ += sizeof value;
  }

  void Bytes(std::string_view bytes) { next_ += bytes.copy(next_, bytes.size()); }

 private:
  char* next_;
};

// Reads untrusted bytes. After a read past the end, every read gives zero or nothing and ok() is
// false, so a decoder need check only once.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <std::integral T>
  T Int() {
    const std::string_view bytes = Bytes(sizeof(T));
    return ok_ ? LoadBig<T>(bytes.data()) : T{};
  }

  std::string_view Bytes(size_t size) {
    if (size > rest_.size()) [[unlikely]] {
      Reject();
      return {};
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  // Bytes that follow their own length, an integer of type T.
  template <std::unsigned_integral T>
  std::string_view Sized() {
    return Bytes(Int<T>());
  }

  void Reject() {
    ok_ = false;
    rest_ = {};
  }

  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  // Whether every byte was read, and no more.
  [[nodiscard]] bool finished() const { return ok_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace settle
