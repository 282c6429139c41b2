#pragma once

#include <cstdint>
#include <string_view>

namespace settle::broker::sql {

enum class TokenKind : uint8_t {
  kEnd,
  kName,
  kInteger,
  kDecimal,   // With a point or an exponent.
  kString,    // With its quotes.
  kReserved,  // A keyword, an operator, a parenthesis or a comma.
  kUnclosedString,
  kUnclosedComment,
  kStray,  // A character that begins no token.
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  std::string_view text;  // Within the expression, even at its end.
};

// Removes the next token from `rest`, with the spaces and comments before it.
Token TakeToken(std::string_view& rest);

constexpr bool ContinuesCharacter(char utf8) { return (utf8 & 0xC0) == 0x80; }

}  // namespace settle::broker::sql
