#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace settle::bench {

// What one send request carries.
struct Payload {
  std::string_view properties;
  std::string_view body;
};

// Makes messages with a tag, a pseudo-random body, and a key and id that no other has, without
// allocating once warm. A payload is valid until the next is made.
class Payloads {
 public:
  // Generators with different seeds share no keys or ids.
  Payloads(size_t body_bytes, uint64_t seed);

  Payload Single();
  Payload Batch(size_t messages);

 private:
  size_t body_bytes_;
  std::string noise_;  // Each body is a window on this.
  std::string properties_;
  size_t key_number_at_;  // Where in properties_ the message's number goes.
  size_t id_number_at_;
  std::string batch_properties_;
  std::string batch_;
  uint64_t made_ = 0;
};

}  // namespace settle::bench
