#pragma once

#include <array>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

struct evp_mac_ctx_st;

namespace settle {

// A key for HMAC-SHA1, by which all of RocketMQ's clients sign. Making one costs more than using
// it. Not thread-safe.
class HmacSha1 {
 public:
  using Digest = std::array<char, 20>;

  explicit HmacSha1(std::string key);

  // Of the parts, joined.
  Digest Of(std::initializer_list<std::string_view> parts);

  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  std::string key_;
  std::unique_ptr<evp_mac_ctx_st, void (*)(evp_mac_ctx_st*)> context_;
};

}  // namespace settle
