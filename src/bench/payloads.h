#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "wire/frame.h"

namespace settle::bench {

// Each of these selects the same one message in every four that are made.
constexpr std::string_view kWantedTag = "grade-0";
constexpr std::string_view kWantedSql = "grade IS NOT NULL AND grade < 1";

// What one send request carries.
struct Payload {
  std::string_view properties;
  std::string_view body;
};

// Makes messages with a tag, a property to filter on, a pseudo-random body, and a key and id that
// no other has, without allocating once warm. A payload is valid until the next is made.
class Payloads {
 public:
  // Generators with different seeds share no keys or ids.
  Payloads(size_t body_bytes, uint64_t seed, bool idempotency_keys = false);

  Payload Single(std::initializer_list<wire::Field> more_properties = {});
  Payload Batch(size_t messages);

  [[nodiscard]] std::string_view last_client_id() const;

 private:
  size_t body_bytes_;
  uint64_t seed_;
  std::string noise_;  // Each body is a window on this.
  std::string properties_;
  size_t key_number_at_;  // Where in properties_ the message's number goes.
  size_t id_number_at_;
  size_t tag_grade_at_;
  size_t grade_at_;
  std::optional<size_t> idempotency_key_at_;
  size_t common_properties_size_;
  std::string batch_properties_;
  std::string batch_;
  uint64_t made_ = 0;
};

}  // namespace settle::bench
