#pragma once

#include <boost/pfr/core.hpp>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "base/bytes.h"
#include "base/ids.h"

// The encoding of records, table rows and checkpoints, derived from their C++ types:
//
//   integer, enum, time   a varint; zigzag if signed
//   string                its size, then its bytes
//   optional              0, or 1 and the value
//   variant               the alternative's index, then the value
//   vector, map, set      the count, then the elements
//   class with contents() those, of type Contents, from which it can be constructed
//   plain struct          the number of fields, then the fields in order
//
// Stored data must open in every later release, so a stored struct, variant or enum may only grow
// at its end. A field that older data lacks keeps its default.

namespace settle {
namespace archive {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Args>
inline constexpr bool kIs<Template<Args...>, Template> = true;

inline void PutVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

inline uint64_t GetVarint(ByteReader& in) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = in.Int<uint8_t>();
    if (shift == 63 && byte > 1) break;
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  in.Reject();
  return 0;
}

template <typename T>
void Put(std::string& out, const T& value) {
  if constexpr (std::unsigned_integral<T>) {
    PutVarint(out, value);
  } else if constexpr (std::signed_integral<T>) {
    PutVarint(out, static_cast<uint64_t>(value) << 1 ^ (value < 0 ? ~uint64_t{0} : 0));
  } else if constexpr (std::is_enum_v<T>) {
    Put(out, Raw(value));
  } else if constexpr (kIs<T, std::chrono::duration>) {
    Put(out, value.count());
  } else if constexpr (kIs<T, std::chrono::time_point>) {
    Put(out, value.time_since_epoch());
  } else if constexpr (std::same_as<T, std::string>) {
    PutVarint(out, value.size());
    out += value;
  } else if constexpr (kIs<T, std::optional>) {
    Put(out, value.has_value());
    if (value) Put(out, *value);
  } else if constexpr (kIs<T, std::variant>) {
    PutVarint(out, value.index());
    std::visit([&out](const auto& held) { Put(out, held); }, value);
  } else if constexpr (kIs<T, std::pair>) {
    Put(out, value.first);
    Put(out, value.second);
  } else if constexpr (std::ranges::range<T>) {
    PutVarint(out, value.size());
    for (const auto& element : value) Put(out, element);
  } else if constexpr (requires(const T& held) { held.contents(); }) {
    Put(out, value.contents());
  } else {
    PutVarint(out, boost::pfr::tuple_size_v<T>);
    boost::pfr::for_each_field(value, [&out](const auto& field) { Put(out, field); });
  }
}

template <typename T>
T Get(ByteReader& in);

template <std::integral T>
T GetInteger(ByteReader& in) {
  uint64_t bits = GetVarint(in);
  if constexpr (std::is_signed_v<T>) bits = bits >> 1 ^ (0 - (bits & 1));
  const auto value = static_cast<T>(bits);
  if (static_cast<uint64_t>(value) != bits) in.Reject();
  return value;
}

template <typename Variant, size_t kIndex = 0>
Variant GetAlternative(ByteReader& in, uint64_t index) {
  if constexpr (kIndex == std::variant_size_v<Variant>) {
    in.Reject();
    return {};
  } else {
    if (index != kIndex) return GetAlternative<Variant, kIndex + 1>(in, index);
    return Get<std::variant_alternative_t<kIndex, Variant>>(in);
  }
}

template <typename Container>
Container GetElements(ByteReader& in) {
  Container container;
  // Each element takes at least a byte, so a false count runs out of input before memory.
  for (uint64_t left = GetVarint(in); left > 0 && in.ok(); --left) {
    container.insert(container.end(), Get<typename Container::value_type>(in));
  }
  return container;
}

template <typename Struct>
Struct GetFields(ByteReader& in) {
  Struct value{};
  const uint64_t stored = GetVarint(in);
  if (stored > boost::pfr::tuple_size_v<Struct>) in.Reject();
  boost::pfr::for_each_field(value, [&]<typename Field>(Field& field, size_t index) {
    if (index < stored) field = Get<Field>(in);
  });
  return value;
}

template <typename T>
T Get(ByteReader& in) {
  if constexpr (std::integral<T>) {
    return GetInteger<T>(in);
  } else if constexpr (std::is_enum_v<T>) {
    return T{Get<std::underlying_type_t<T>>(in)};
  } else if constexpr (kIs<T, std::chrono::duration>) {
    return T(Get<typename T::rep>(in));
  } else if constexpr (kIs<T, std::chrono::time_point>) {
    return T(Get<typename T::duration>(in));
  } else if constexpr (std::same_as<T, std::string>) {
    return T(in.Bytes(GetVarint(in)));
  } else if constexpr (kIs<T, std::optional>) {
    return Get<bool>(in) ? T(Get<typename T::value_type>(in)) : T();
  } else if constexpr (kIs<T, std::variant>) {
    return GetAlternative<T>(in, GetVarint(in));
  } else if constexpr (kIs<T, std::pair>) {
    return T{Get<std::remove_const_t<typename T::first_type>>(in),
             Get<typename T::second_type>(in)};
  } else if constexpr (std::ranges::range<T>) {
    return GetElements<T>(in);
  } else if constexpr (requires(const T& held) { held.contents(); }) {
    return T(Get<typename T::Contents>(in));
  } else {
    return GetFields<T>(in);
  }
}

}  // namespace archive

template <typename T>
std::string Encode(const T& value) {
  std::string out;
  archive::Put(out, value);
  return out;
}

// Nothing if `bytes` is malformed, or was written by a later release.
template <typename T>
std::optional<T> Decode(std::string_view bytes) {
  ByteReader in(bytes);
  T value = archive::Get<T>(in);
  if (!in.finished()) return std::nullopt;
  return value;
}

}  // namespace settle
