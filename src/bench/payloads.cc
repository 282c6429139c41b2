#include "bench/payloads.h"

#include <boost/algorithm/hex.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "base/bytes.h"
#include "wire/message.h"
#include "wire/properties.h"

namespace settle::bench {
namespace {

// Few enough to stay in the processor's cache, and prime, so that every one gets its turn.
constexpr size_t kWindowStarts = 262'139;

constexpr size_t kNumberDigits = 2 * sizeof(uint64_t);

// Asks RocketMQ not to reply before the flush that it is set to do.
constexpr std::string_view kWaitForStore = "WAIT";

std::string Noise(size_t size, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::string noise(size, '\0');
  std::ranges::generate(noise, [&random] { return static_cast<char>(random()); });
  return noise;
}

// Adds a property that ends in a number, and returns where the number goes.
size_t AppendNumbered(std::string& properties, std::string_view name, uint64_t seed) {
  wire::AppendProperty(properties, name, fmt::format("{:016X}{:0{}}", seed, 0, kNumberDigits));
  return properties.size() - wire::kValueEnd.size() - kNumberDigits;
}

// Adds a property that ends in a digit, and returns where the digit is.
size_t AppendGraded(std::string& properties, std::string_view name, std::string_view value) {
  wire::AppendProperty(properties, name, value);
  return properties.size() - wire::kValueEnd.size() - 1;
}

// Each four in a row have all four grades, but they start at a scrambled one. Otherwise sending to
// four queues in turn would give each queue a single grade.
char GradeOf(uint64_t number) {
  const uint64_t scrambled = (number / 4 * 0x9E3779B97F4A7C15) >> 62;
  return static_cast<char>('0' + ((number + scrambled) % 4));
}

// One to one, and looks random: the last step of SplitMix64.
uint64_t Scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

void WriteNumber(char* to, uint64_t number) {
  std::array<char, sizeof number> bytes{};
  StoreBig(bytes.data(), number);
  boost::algorithm::hex(bytes.begin(), bytes.end(), to);
}

}  // namespace

Payloads::Payloads(size_t body_bytes, uint64_t seed, bool idempotency_keys)
    : body_bytes_(body_bytes),
      seed_(seed),
      noise_(Noise(kWindowStarts + body_bytes, seed)),
      key_number_at_(AppendNumbered(properties_, wire::property::kKeys, ~seed)),
      id_number_at_(AppendNumbered(properties_, wire::property::kClientId, seed)),
      tag_grade_at_(AppendGraded(properties_, wire::property::kTag, kWantedTag)),
      grade_at_(AppendGraded(properties_, "grade", "0")) {
  wire::AppendProperty(properties_, kWaitForStore, "true");
  if (idempotency_keys) {
    idempotency_key_at_ =
        AppendNumbered(properties_, wire::property::kIdempotencyKey, 0) - kNumberDigits;
  }
  common_properties_size_ = properties_.size();
  wire::AppendProperty(batch_properties_, kWaitForStore, "true");
}

Payload Payloads::Single(std::initializer_list<wire::Field> more_properties) {
  properties_.resize(common_properties_size_);
  for (const auto& [name, value] : more_properties) wire::AppendProperty(properties_, name, value);
  properties_[tag_grade_at_] = properties_[grade_at_] = GradeOf(made_);
  WriteNumber(&properties_[key_number_at_], ++made_);
  if (idempotency_key_at_) {
    const uint64_t unique = Scramble(seed_ + made_);
    WriteNumber(&properties_[*idempotency_key_at_], unique);
    WriteNumber(&properties_[*idempotency_key_at_ + kNumberDigits], Scramble(unique ^ seed_));
  }
  std::copy_n(&properties_[key_number_at_], kNumberDigits, &properties_[id_number_at_]);
  const size_t start = made_ * body_bytes_ % kWindowStarts;
  return {.properties = properties_, .body = std::string_view(noise_).substr(start, body_bytes_)};
}

Payload Payloads::Batch(size_t messages) {
  batch_.clear();
  for (size_t i = 0; i < messages; ++i) {
    const Payload message = Single();
    wire::AppendBatchEntry(batch_, {.body = message.body, .properties = message.properties});
  }
  return {.properties = batch_properties_, .body = batch_};
}

std::string_view Payloads::last_client_id() const {
  return std::string_view(properties_).substr(id_number_at_ - kNumberDigits, 2 * kNumberDigits);
}

}  // namespace settle::bench
