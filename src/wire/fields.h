#pragma once

#include <fmt/format.h>

#include <concepts>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "base/result.h"
#include "base/text.h"
#include "wire/frame.h"

namespace settle::wire {

// Reads a header's fields strictly. A missing or malformed one reads as zero or empty, and the
// first such fault is kept in status(), so a caller reads all that it needs and checks once.
// An empty field counts as missing.
class FieldReader {
 public:
  explicit FieldReader(std::span<const Field> fields) : fields_(fields) {}

  [[nodiscard]] std::string_view OptionalText(std::string_view name) const {
    for (const Field& field : fields_) {
      if (field.name.size() == name.size() && field.name[0] == name[0] && field.name == name) {
        return field.value;
      }
    }
    return {};
  }

  std::string_view Text(std::string_view name) {
    const std::string_view text = OptionalText(name);
    if (text.empty()) RejectMissing(name);
    return text;
  }

  template <std::integral T>
  std::optional<T> OptionalNumber(std::string_view name) {
    const std::string_view text = OptionalText(name);
    if (text.empty()) return std::nullopt;
    const std::optional<T> number = ParseNumber<T>(text);
    if (!number) {
      Reject(name, fmt::format("a whole number from {} to {}", std::numeric_limits<T>::min(),
                               std::numeric_limits<T>::max()));
    }
    return number;
  }

  template <std::integral T>
  T Number(std::string_view name) {
    const std::optional<T> number = OptionalNumber<T>(name);
    if (!number) RejectMissing(name);
    return number.value_or(0);
  }

  bool Flag(std::string_view name, bool when_missing);

  [[nodiscard]] const Status& status() const { return status_; }

 private:
  void RejectMissing(std::string_view name);
  void Reject(std::string_view name, std::string_view expected);

  std::span<const Field> fields_;
  Status status_;
};

// A number as the text of a field. As a temporary, it lasts for the call that writes the frame.
class Digits {
 public:
  explicit Digits(std::integral auto number) : text_(number) {}

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator std::string_view() const { return {text_.data(), text_.size()}; }

 private:
  fmt::format_int text_;
};

}  // namespace settle::wire
