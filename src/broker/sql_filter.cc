#include "broker/sql_filter.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "wire/properties.h"

namespace settle::broker::sql {
namespace {

enum class Truth : uint8_t { kFalse, kTrue, kUnknown, kFailure };

Truth TruthOf(bool holds) { return holds ? Truth::kTrue : Truth::kFalse; }

Truth Opposite(Truth truth) {
  return truth == Truth::kTrue || truth == Truth::kFalse ? TruthOf(truth == Truth::kFalse) : truth;
}

// Of a null or a failure; empty for any other value.
std::optional<Truth> TruthOfNonValue(const Value& value) {
  if (value.type == Type::kNull) return Truth::kUnknown;
  if (value.type == Type::kFailure) return Truth::kFailure;
  return std::nullopt;
}

bool Finds(Op search, std::string_view text, std::string_view sought) {
  if (search == Op::kStartsWith) return text.starts_with(sought);
  if (search == Op::kEndsWith) return text.ends_with(sought);
  // Unlike find(), this takes linear time on any input.
  return memmem(text.data(), text.size(), sought.data(), sought.size()) != nullptr;
}

// Evaluates a tree for one message. Operands go from left to right and only as far as needed,
// which decides whether a failure is met.
class Evaluator {
 public:
  // `properties` has a value for each of the tree's names; an empty one is missing.
  Evaluator(const Tree& tree, std::span<const std::string_view> properties)
      : tree_(tree), properties_(properties) {}

  [[nodiscard]] Truth Test(const Node& node) const {
    const auto or_opposite = [&](Truth truth) { return node.negated ? Opposite(truth) : truth; };
    switch (node.op) {
      case Op::kLiteral:
        return node.type == Type::kNull ? Truth::kUnknown : TruthOf(node.integer != 0);
      case Op::kProperty:  // On its own it is never true, whatever its text.
        return properties_[node.name].empty() ? Truth::kUnknown : Truth::kFalse;
      case Op::kNot:
        return Opposite(Test(First(node)));
      case Op::kAnd:
        return TestChain(node, Truth::kFalse);
      case Op::kOr:
        return TestChain(node, Truth::kTrue);
      case Op::kIsNull:
        return or_opposite(TestIsNull(Evaluate(First(node))));
      case Op::kEqual:
        return or_opposite(TestEqual(Evaluate(First(node)), Evaluate(Next(First(node)))));
      case Op::kLess:
      case Op::kGreater:
        return or_opposite(TestOrder(Evaluate(First(node)), node.op, Next(First(node))));
      case Op::kBetween:
        return or_opposite(TestBetween(node));
      case Op::kIn:
        return or_opposite(TestIn(node));
      case Op::kContains:
      case Op::kStartsWith:
      case Op::kEndsWith:
        return TestSearch(node);
      case Op::kMinus:  // The parser refuses it as a condition.
        break;
    }
    return Truth::kFailure;
  }

 private:
  [[nodiscard]] const Node& First(const Node& node) const { return tree_.nodes[node.first]; }
  [[nodiscard]] const Node& Next(const Node& node) const { return tree_.nodes[node.next]; }

  [[nodiscard]] Value Evaluate(const Node& node) const {
    if (node.op == Op::kLiteral) return tree_.Literal(node);
    if (node.op == Op::kProperty) {
      const std::string_view text = properties_[node.name];
      return {.type = text.empty() ? Type::kNull : Type::kText, .text = text};
    }
    if (node.op == Op::kMinus) {
      const Value value = Evaluate(First(node));
      if (!IsNumber(value.type) && value.type != Type::kFailure) return {};
      return {.type = value.type, .integer = -value.integer, .real = -value.real};
    }
    const Truth truth = Test(node);
    if (truth == Truth::kUnknown) return {};
    if (truth == Truth::kFailure) return {.type = Type::kFailure};
    return {.type = Type::kBoolean, .integer = truth == Truth::kTrue ? 1 : 0};
  }

  [[nodiscard]] Truth TestChain(const Node& chain, Truth decisive) const {
    Truth result = Opposite(decisive);
    for (NodeId id = chain.first; id != kNoNode; id = tree_.nodes[id].next) {
      const Truth truth = Test(tree_.nodes[id]);
      if (truth == decisive || truth == Truth::kFailure) return truth;
      if (truth == Truth::kUnknown) result = truth;
    }
    return result;
  }

  static Truth TestIsNull(const Value& value) {
    return value.type == Type::kFailure ? Truth::kFailure : TruthOf(value.type == Type::kNull);
  }

  // As in RocketMQ, only a null on the left side alone is unknown.
  static Truth TestEqual(const Value& left, const Value& right) {
    if (right.type == Type::kFailure) return Truth::kFailure;
    if (right.type == Type::kNull) return TestIsNull(left);
    if (const std::optional<Truth> truth = TruthOfNonValue(left)) return *truth;
    const std::optional<bool> equal = AreEqual(left, right);
    return equal ? TruthOf(*equal) : Truth::kFailure;
  }

  // `op` is kLess or kGreater.
  [[nodiscard]] Truth TestOrder(const Value& left, Op op, const Node& bound) const {
    if (const std::optional<Truth> truth = TruthOfNonValue(left)) return *truth;
    const Value right = Evaluate(bound);
    if (const std::optional<Truth> truth = TruthOfNonValue(right)) return *truth;
    const std::optional<std::strong_ordering> order = Compare(left, right);
    if (!order) return Truth::kFailure;
    return TruthOf(op == Op::kLess ? std::is_lt(*order) : std::is_gt(*order));
  }

  [[nodiscard]] Truth TestBetween(const Node& node) const {
    const Value value = Evaluate(First(node));
    const Node& low = Next(First(node));
    const Truth below = TestOrder(value, Op::kLess, low);
    if (below == Truth::kTrue || below == Truth::kFailure) return Opposite(below);
    const Truth above = TestOrder(value, Op::kGreater, Next(low));
    return Opposite(above == Truth::kFalse ? below : above);
  }

  [[nodiscard]] Truth TestIn(const Node& node) const {
    const std::string_view text = properties_[First(node).name];
    if (text.empty()) return Truth::kUnknown;
    return TruthOf(
        std::ranges::binary_search(tree_.Choices(node), text, ShorterFirst(), tree_.ToText()));
  }

  // With nothing to seek or no text to search, the NOT form is false as well.
  [[nodiscard]] Truth TestSearch(const Node& node) const {
    if (node.text.size == 0) return Truth::kFalse;
    const Value value = Evaluate(First(node));
    if (value.type == Type::kFailure) return Truth::kFailure;
    return TruthOf(value.type == Type::kText &&
                   Finds(node.op, value.text, tree_.Text(node.text)) != node.negated);
  }

  const Tree& tree_;
  std::span<const std::string_view> properties_;
};

bool IsTag(const Tree& tree, const Node& node) {
  return node.op == Op::kProperty && tree.Text(tree.names[node.name]) == wire::property::kTag;
}

// The hashes of the only tags with which `node` can be true. Empty if it may be true with any.
std::vector<uint32_t> RequiredTags(const Tree& tree, const Node& node) {
  std::vector<uint32_t> hashes;
  if (node.op == Op::kAnd || node.op == Op::kOr) {
    for (NodeId id = node.first; id != kNoNode; id = tree.nodes[id].next) {
      std::vector<uint32_t> required = RequiredTags(tree, tree.nodes[id]);
      if (node.op == Op::kAnd ? !required.empty() : required.empty()) return required;
      hashes.insert(hashes.end(), required.begin(), required.end());
    }
  } else if (node.op == Op::kIn && !node.negated && IsTag(tree, tree.nodes[node.first])) {
    for (const Range tag : tree.Choices(node)) hashes.push_back(wire::TagHash(tree.Text(tag)));
  } else if (node.op == Op::kEqual && !node.negated && IsTag(tree, tree.nodes[node.first])) {
    const Node& tag = tree.nodes[tree.nodes[node.first].next];
    if (tag.type == Type::kText) hashes.push_back(wire::TagHash(tree.Text(tag.text)));
  }
  return hashes;
}

class SqlFilter final : public wire::MessageFilter {
 public:
  explicit SqlFilter(Tree tree)
      : tree_(std::move(tree)), required_tags_(RequiredTags(tree_, tree_.nodes[tree_.root])) {
    std::ranges::sort(required_tags_);
    required_tags_.shrink_to_fit();
  }

  [[nodiscard]] bool MayMatch(uint32_t tag_hash) const override {
    return required_tags_.empty() || std::ranges::binary_search(required_tags_, tag_hash);
  }

  [[nodiscard]] bool Matches(const wire::Message& message) const override {
    thread_local std::vector<std::string_view> values;  // Kept, so that no message allocates.
    values.assign(tree_.names.size(), {});
    wire::ForEachProperty(message.properties, [&](std::string_view name, std::string_view value) {
      if (const std::optional<uint16_t> index = tree_.FindName(name)) values[*index] = value;
    });
    return Evaluator(tree_, values).Test(tree_.nodes[tree_.root]) == Truth::kTrue;
  }

 private:
  Tree tree_;
  std::vector<uint32_t> required_tags_;
};

}  // namespace

std::shared_ptr<const wire::MessageFilter> MakeFilter(Tree tree) {
  return std::make_shared<SqlFilter>(std::move(tree));
}

}  // namespace settle::broker::sql
