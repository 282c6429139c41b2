#include "broker/filter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "broker/sql_tree.h"
#include "wire/properties.h"

namespace settle::broker {
namespace {

using PropertyList = std::vector<std::pair<std::string_view, std::string_view>>;

bool Passes(const Filter& filter, const PropertyList& list) {
  std::string properties;
  for (const auto& [name, value] : list) wire::AppendProperty(properties, name, value);
  return filter->Matches({.properties = properties});
}

Filter SqlOf(std::string_view expression) { return CompileFilter("SQL92", expression).value(); }

std::string FilterRefusal(std::string_view language, std::string_view expression) {
  const Result<Filter> filter = CompileFilter(language, expression);
  if (filter) return "accepted";
  EXPECT_EQ(filter.error().code, Code::kBadFilter);
  return filter.error().message;
}

std::string Times(int count, std::string_view text) {
  std::string repeated;
  for (int i = 0; i < count; ++i) repeated += text;
  return repeated;
}

// Tells the four outcomes apart by matches alone.
std::string_view SqlOutcome(std::string_view condition, const PropertyList& list) {
  if (Passes(SqlOf(condition), list)) return "true";
  if (Passes(SqlOf(fmt::format("NOT ({}\n)", condition)), list)) return "false";
  return Passes(SqlOf(fmt::format("({}\n) OR TRUE", condition)), list) ? "unknown" : "failure";
}

void ExpectSql(std::string_view outcome, const std::vector<std::string_view>& conditions) {
  const PropertyList list = {
      {"n", "5"},      {"ten", "10"},   {"price", "2.5"}, {"s", "it's"},    {"big", "4000000000"},
      {"yes", "tRuE"}, {"minus", "-3"}, {"empty", ""},    {"$_x1", "杭州"}, {"TAGS", "red"}};
  for (const std::string_view condition : conditions) {
    EXPECT_EQ(SqlOutcome(condition, list), outcome) << condition;
  }
}

TEST(CompileFilter, RefusesOtherLanguagesAndOversizedExpressions) {
  EXPECT_EQ(FilterRefusal("sql92", "a = 1"), "filters of type 'sql92' are not supported");
  for (const std::string_view language : {"TAG", "SQL92"}) {
    EXPECT_EQ(FilterRefusal(language, std::string(kMaxExpressionBytes, 'a')), "accepted");
    EXPECT_EQ(FilterRefusal(language, std::string(kMaxExpressionBytes + 1, 'a')),
              "the filter is 32769 bytes; the limit is 32768");
  }
}

TEST(TagFilters, StarOrNothingLetsEverythingThrough) {
  for (const std::string_view expression : {"*", "", " ", " * "}) {
    EXPECT_EQ(CompileFilter("TAG", expression).value(), nullptr) << expression;
  }
}

TEST(TagFilters, MatchWholeTagsExactly) {
  const Filter filter = CompileFilter("TAG", " red||dark blue || || a|b ").value();
  for (const std::string_view tag : {"red", "dark blue", "a|b"}) {
    EXPECT_TRUE(Passes(filter, {{"TAGS", tag}})) << tag;
    EXPECT_TRUE(filter->MayMatch(wire::TagHash(tag))) << tag;
  }
  for (const std::string_view tag : {"Red", "re", "a", "*", ""}) {
    EXPECT_FALSE(Passes(filter, {{"TAGS", tag}, {"other", "red"}})) << tag;
    EXPECT_FALSE(filter->MayMatch(wire::TagHash(tag))) << tag;
  }
}

TEST(TagFilters, MustNameATag) { EXPECT_EQ(FilterRefusal("TAG", "||"), "'||' names no tag"); }

TEST(SqlFilters, CompareNumbers) {
  ExpectSql("true", {"n = 5",
                     "5 = n",
                     "n <> 6",
                     "n > 4",
                     "n >= 5",
                     "n < 6",
                     "n <= 5",
                     "n < ten",
                     "n = 5.",
                     "n = .5e1",
                     "n = 5L",
                     "n > 0L",
                     "n = +5",
                     "n = - -5",
                     "minus = -3",
                     "price > 0.0",
                     "price = 25E-1",
                     "big > 2147483648",
                     "big > -2147483648",
                     "n BETWEEN 5 AND 5",
                     "n NOT BETWEEN 6 AND 1",
                     "minus BETWEEN -4 AND -2"});
  ExpectSql("false", {"n > 5", "n < 5", "n >= 6", "n <= 4", "n = '05'", "n BETWEEN 1 AND 4",
                      "n BETWEEN 6 AND 9", "n NOT BETWEEN 1 AND 5", "n BETWEEN 5 AND -1"});
}

TEST(SqlFilters, FailWhenTextDoesNotFitTheTypeOfTheOtherSide) {
  ExpectSql("failure", {"s = 1", "s <> 1", "s > 1.0", "s < n", "price > 1", "big > 1", "big > 1L",
                        "TRUE = yes", "(s = 1) IS NULL", "s = 1 OR TRUE", "gone = (s = 1)"});
  ExpectSql("true", {"TRUE OR s = 1", "NOT (FALSE AND s = 1)"});
}

TEST(SqlFilters, ReadNumbersInPropertiesAsJavaDoes) {
  for (const std::string_view text : {"+3", "003"}) {
    EXPECT_EQ(SqlOutcome("a = 3", {{"a", text}}), "true") << text;
  }
  for (const std::string_view text : {" 3", "3L", "+-3", "+", "0x3", "3.0"}) {
    EXPECT_EQ(SqlOutcome("a = 3", {{"a", text}}), "failure") << text;
  }
  for (const std::string_view text : {" 3\t", "+3.", "3f", ".3e+1D", "0x1.8p1"}) {
    EXPECT_EQ(SqlOutcome("a = 3.0", {{"a", text}}), "true") << text;
  }
  for (const std::string_view text : {"inf", "nan", "0x3", "0x1p+-1", "--3", "3e", ".", " "}) {
    EXPECT_EQ(SqlOutcome("a = 3.0", {{"a", text}}), "failure") << text;
  }
  const Filter less = SqlOf("a < b");
  const std::vector<std::string_view> ascending = {"-Infinity", "-1",      "-1e-999",      "1e-999",
                                                   "4.9e-324",  "1.7e308", "1e9999999999", "NaN"};
  for (size_t i = 1; i < ascending.size(); ++i) {
    EXPECT_TRUE(Passes(less, {{"a", ascending[i - 1]}, {"b", ascending[i]}})) << ascending[i];
  }
}

TEST(SqlFilters, CompareTextAndBooleans) {
  ExpectSql("true", {"s = 'it''s'", "$_x1 = '杭州'", "TAGS IN ('x', 'red', 'blue', '')",
                     "TAGS NOT IN ('Red')", "s CONTAINS 't'''", "s NOT CONTAINS 'x'",
                     "s STARTSWITH 'it'", "s NOT STARTSWITH 's'", "s ENDSWITH 's'",
                     "s NOT ENDSWITH 'it'", "yes = TRUE", "s = FALSE", "(n = 5) = TRUE"});
  ExpectSql("false", {"TAGS = 'RED'", "TAGS IN ('re')", "s CONTAINS ''", "s NOT CONTAINS ''",
                      "s NOT ENDSWITH 's'", "5 CONTAINS '5'", "yes", "1 = TRUE"});
}

TEST(SqlFilters, TreatAMissingPropertyAsRocketMqDoes) {
  ExpectSql("unknown", {"gone = 1", "gone <> 1", "gone > 1", "1 > gone", "gone IN ('a')",
                        "gone NOT IN ('a')", "gone NOT BETWEEN 1 AND 2", "n BETWEEN gone AND 9",
                        "gone", "NULL", "NOT gone", "gone AND TRUE", "gone OR FALSE", "-n = -5"});
  ExpectSql("true", {"gone IS NULL", "empty IS NULL", "n IS NOT NULL", "gone OR TRUE",
                     "gone = empty", "1 <> gone"});
  ExpectSql("false", {"n IS NULL", "gone AND FALSE", "gone CONTAINS 'a'", "gone NOT CONTAINS 'a'",
                      "n BETWEEN gone AND 4"});
}

TEST(SqlFilters, BindNotTightestAndOrLoosest) {
  ExpectSql("true",
            {"TRUE OR TRUE AND FALSE", "NOT (n = 6)", "n BETWEEN 1 AND 9 AND n > 1 = TRUE"});
  ExpectSql("false", {"(TRUE OR TRUE) AND FALSE", "NOT n = 6"});
}

TEST(SqlFilters, IgnoreCommentsAndTheCaseOfKeywordsOnly) {
  ExpectSql("true", {"n iS nOt NuLl", "N IS NULL", "n/* = 6 **/=\f5", "n -- = 6\r= 5", "n = --5",
                     "n = 5 -- it's the last line", "n=5and(ten=10)", "android IS NULL"});
}

TEST(SqlFilters, ReadTheLastOfTwoPropertiesWithOneName) {
  EXPECT_TRUE(Passes(SqlOf("a = 2"), {{"a", "1"}, {"a", "2"}}));
}

TEST(SqlFilters, ErrorsPointAtTheFault) {
  const PropertyList faults = {
      {"", "column 1: expected a property or a value, found the end"},
      {"a = \"x\"", "column 5: expected a property or a value, found '\"'"},
      {"a != 1", "column 3: expected a comparison, AND, OR or the end, found '!'"},
      {"a LIKE 'x'", "column 3: expected a comparison, AND, OR or the end, found 'LIKE'"},
      {"a = 0x1F", "column 6: expected a comparison, AND, OR or the end, found 'x1F'"},
      {"a = '杭州')", "column 9: expected a comparison, AND, OR or the end, found ')'"},
      {"(a = 1", "column 7: expected a comparison, AND, OR or ')', found the end"},
      {"a = 1 AND\n  2", "line 2, column 3: expected a condition, found '2'"},
      {"NOT (-a)", "column 5: expected a condition, found '(-a)'"},
      {"a = 'x''", "column 5: expected a quote to close this string"},
      {"a /*/", "column 3: expected '*/' to close this comment"},
      {"a = 017", "column 5: expected an integer with no leading zero, found '017'"},
      {"a = -9223372036854775808",
       "column 6: expected an integer that fits 64 bits, found '9223372036854775808'"},
      {"a = 1e999", "column 5: expected a number within the range of a double, found '1e999'"},
      {"a = NULL", "column 5: expected a value (use IS NULL), found 'NULL'"},
      {"TRUE = 1", "column 8: expected TRUE or FALSE, found '1'"},
      {"a > 'x'", "column 5: expected a number or a property, found ''x''"},
      {"1 < a < 3", "column 1: expected a number or a property, found '1 < a'"},
      {"a IS 1", "column 6: expected NULL or NOT NULL, found '1'"},
      {"a NOT = 1", "column 7: expected BETWEEN, IN, CONTAINS, STARTSWITH or ENDSWITH, found '='"},
      {"a BETWEEN 1 OR 2", "column 13: expected AND, found 'OR'"},
      {"a BETWEEN 2 AND 1", "column 17: expected an upper bound no less than the lower, found '1'"},
      {"1 IN ('1')", "column 1: expected a property before IN, found '1'"},
      {"a IN 'x'", "column 6: expected '(', found ''x''"},
      {"a IN (1)", "column 7: expected a string in single quotes, found '1'"},
      {"a IN ('x'", "column 10: expected ',' or ')', found the end"},
  };
  for (const auto& [expression, fault] : faults) {
    EXPECT_EQ(FilterRefusal("SQL92", expression), fmt::format("SQL92 filter, {}", fault));
  }
}

TEST(SqlFilters, LimitEveryKindOfNesting) {
  const PropertyList wrappers = {{"(", ")"},           {"NOT ", ""}, {"+", ""},
                                 {"a OR (", ")"},      {"", "=a"},   {"", " IS NULL"},
                                 {"", " CONTAINS 'x'"}};
  for (const auto& [before, after] : wrappers) {
    const auto nested = [&](int levels) {
      return Times(levels, before) + "a" + Times(levels, after);
    };
    EXPECT_EQ(FilterRefusal("SQL92", nested(sql::kMaxNesting)), "accepted") << before << after;
    for (const int levels : {sql::kMaxNesting + 1, 2000}) {
      EXPECT_THAT(FilterRefusal("SQL92", nested(levels)),
                  testing::EndsWith("expected at most 100 levels of nesting"));
    }
  }
}

TEST(SqlFilters, EvaluateTheSubjectOfBetweenOnce) {
  // Twice at each level would never finish.
  ExpectSql("unknown", {Times(45, "-(") + "n" + Times(45, ") BETWEEN 1 AND 2")});
}

TEST(SqlFilters, LongChainsAndListsAreNotNesting) {
  std::string any = "FALSE";
  std::string list = "a IN (''";
  for (int i = 0; i < 2000; ++i) {
    any += fmt::format(" OR (p{}=1)", i);
    list += fmt::format(",'{}'", 2 * i);
  }
  EXPECT_EQ(SqlOutcome(any, {{"p1999", "1"}}), "true");
  EXPECT_EQ(SqlOutcome(any, {{"p2000", "1"}}), "unknown");
  EXPECT_EQ(SqlOutcome(Times(4000, "a=1 AND ") + "a=2", {{"a", "1"}}), "false");
  const Filter even = SqlOf(list + ")");
  for (int i = 0; i < 4000; ++i) {
    ASSERT_EQ(Passes(even, {{"a", std::to_string(i)}}), i % 2 == 0) << i;
  }
}

TEST(SqlFilters, SkipByTheIndexOnlyTagsThatCannotMatch) {
  for (const std::string_view narrow :
       {"TAGS = 'red'", "a > 1 AND TAGS IN ('x', 'red')", "TAGS = 'x' OR (TAGS = 'red' AND a)"}) {
    EXPECT_TRUE(SqlOf(narrow)->MayMatch(wire::TagHash("red"))) << narrow;
    EXPECT_FALSE(SqlOf(narrow)->MayMatch(wire::TagHash("blue"))) << narrow;
  }
  for (const std::string_view wide : {"TAGS <> 'red'", "TAGS NOT IN ('red')", "NOT (TAGS = 'red')",
                                      "TAGS = 'red' OR a = 1", "TAGS = a", "tags = 'red'"}) {
    EXPECT_TRUE(SqlOf(wide)->MayMatch(wire::TagHash("blue"))) << wide;
  }
}

TEST(SqlFilterThreads, ShareOneFilter) {
  const Filter filter = SqlOf("a = b AND a IN ('0', '1')");
  std::atomic<int> matches = 0;
  const auto count = [&](std::string_view value) {
    for (int i = 0; i < 1000; ++i) matches += Passes(filter, {{"a", value}, {"b", value}}) ? 1 : 0;
  };
  std::thread other(count, "0");
  count("1");
  other.join();
  EXPECT_EQ(matches, 2000);
}

}  // namespace
}  // namespace settle::broker
