#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "broker/sql_value.h"

// A parsed SQL92 expression. It lives in flat arrays, so it is small and is freed without
// recursion.

namespace settle::broker::sql {

// No node takes less than a byte of the expression, so 16 bits number the nodes as well.
using NodeId = uint16_t;
constexpr NodeId kNoNode = UINT16_MAX;
constexpr size_t kMaxSourceBytes = kNoNode - 1;

// Of parentheses and prefix operators, and of the tree. A chain of ANDs or of ORs is one level.
constexpr int kMaxNesting = 100;

enum class Op : uint8_t {
  kLiteral,
  kProperty,
  kMinus,
  // The rest are conditions.
  kNot,
  kAnd,  // Any number of operands.
  kOr,
  kIsNull,
  kEqual,
  kLess,  // Negated, it is >=.
  kGreater,
  kBetween,
  kIn,
  kContains,
  kStartsWith,
  kEndsWith,
};

struct Range {
  uint16_t start;
  uint16_t size;
};

struct Node {
  Op op = Op::kLiteral;
  Type type = Type::kNull;  // Of a literal.
  bool negated = false;
  uint8_t height = 0;
  NodeId first = kNoNode;  // Its first operand.
  NodeId next = kNoNode;   // The next operand of its parent.
  union {
    int64_t integer = 0;
    double real;
    Range text;     // In Tree::texts: a literal, or what CONTAINS and its kin look for.
    Range choices;  // In Tree::choices.
    uint16_t name;  // In Tree::names.
  };
};

// An order in which most comparisons read no bytes.
struct ShorterFirst {
  bool operator()(std::string_view left, std::string_view right) const {
    return left.size() != right.size() ? left.size() < right.size() : left < right;
  }
};

struct Tree {
  [[nodiscard]] std::string_view Text(Range range) const {
    return {texts.data() + range.start, range.size};
  }

  // Projects a range of texts, for sorting and searching.
  [[nodiscard]] auto ToText() const {
    return [this](Range range) { return Text(range); };
  }

  [[nodiscard]] std::optional<uint16_t> FindName(std::string_view name) const {
    const auto found = std::ranges::lower_bound(names, name, ShorterFirst(), ToText());
    if (found == names.end() || Text(*found) != name) return std::nullopt;
    return found - names.begin();
  }

  [[nodiscard]] std::span<const Range> Choices(const Node& in) const {
    return std::span(choices).subspan(in.choices.start, in.choices.size);
  }

  [[nodiscard]] Value Literal(const Node& literal) const {
    if (literal.type == Type::kText) return {.type = Type::kText, .text = Text(literal.text)};
    if (literal.type == Type::kDouble) return {.type = Type::kDouble, .real = literal.real};
    return {.type = literal.type, .integer = literal.integer};
  }

  NodeId root = kNoNode;
  std::vector<Node> nodes;
  std::string texts;
  std::vector<Range> names;    // Each property that is read, once, in ShorterFirst order.
  std::vector<Range> choices;  // The lists of IN, each in ShorterFirst order.
};

}  // namespace settle::broker::sql
