#include "base/text.h"

#include <gtest/gtest.h>

namespace settle {
namespace {

TEST(ParseNumber, TakesTheWholeRangeAndNoMore) {
  EXPECT_EQ(ParseNumber<int32_t>("2147483647"), INT32_MAX);
  EXPECT_EQ(ParseNumber<int32_t>("-2147483648"), INT32_MIN);
  EXPECT_FALSE(ParseNumber<int32_t>("2147483648"));
  EXPECT_FALSE(ParseNumber<int32_t>("-2147483649"));
  EXPECT_FALSE(ParseNumber<uint64_t>("-1"));
}

TEST(ParseNumber, TakesNothingButDigits) {
  for (const char* text : {"", "-", "+1", " 1", "1 ", "1.0", "1e3", "0x1", "1,000", "１"}) {
    EXPECT_FALSE(ParseNumber<int>(text)) << text;
  }
}

TEST(TakeUntil, SplitsAtEachSeparator) {
  std::string_view text = "a||||b|c";
  EXPECT_EQ(TakeUntil(text, "||"), "a");
  EXPECT_EQ(TakeUntil(text, "||"), "");
  EXPECT_EQ(TakeUntil(text, "||"), "b|c");
  EXPECT_EQ(text, "");
}

TEST(Trim, LeavesTheMiddleAndOtherAlphabetsAlone) {
  EXPECT_EQ(Trim(" \t支 付\r\n"), "支 付");
  EXPECT_EQ(Trim("  "), "");
}

TEST(EscapeControls, KeepsTextOnOneLine) {
  EXPECT_EQ(EscapeControls("é\n\x1B\x7F"), "é\\x0A\\x1B\\x7F");
}

TEST(Quoted, IsShortAndAscii) {
  EXPECT_EQ(Quoted("é\n"), "'\\xC3\\xA9\\x0A'");
  const std::string longest(140, 'a');
  EXPECT_EQ(Quoted(longest), "'" + longest + "'");
  EXPECT_EQ(Quoted(longest + "b"), "'" + longest + "...'");
}

}  // namespace
}  // namespace settle
