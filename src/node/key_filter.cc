#include "node/key_filter.h"

#include <span>

#include "base/checksum.h"

namespace settle::node {
namespace {

// A Bloom filter, with all of a key's bits in one cache line. Stops when `visit` returns false.
bool ForEachBit(std::span<char> bits, std::string_view key, auto visit) {
  constexpr size_t kLineBytes = 64;
  constexpr int kProbes = 7;
  auto [probes, place] = Hash128(key);
  const auto line = bits.subspan(place % (bits.size() / kLineBytes) * kLineBytes);
  for (int probe = 0; probe < kProbes; ++probe, probes >>= 9) {
    if (!visit(line[(probes >> 3) % kLineBytes], static_cast<char>(1 << (probes % 8))))
      return false;
  }
  return true;
}

}  // namespace

void KeyFilter::Add(std::string_view key) {
  ForEachBit(bits_.span(), key, [](char& byte, char bit) { return (byte |= bit) != 0; });
}

bool KeyFilter::MayHave(std::string_view key) const {
  return ForEachBit(bits_.span(), key, [](char byte, char bit) { return (byte & bit) != 0; });
}

}  // namespace settle::node
