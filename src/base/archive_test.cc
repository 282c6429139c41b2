#include "base/archive.h"

#include <gtest/gtest.h>

#include <limits>
#include <map>
#include <set>
#include <vector>

#include "base/time.h"

namespace settle {
namespace {

using namespace std::string_literals;

struct Older {
  int32_t number = 0;
};

struct Newer {
  int32_t number = 0;
  std::string name = "unnamed";

  bool operator==(const Newer&) const = default;
};

struct Everything {
  Position position{};
  WallTime at;
  std::optional<bool> known;
  std::variant<uint8_t, Newer> either;
  std::vector<Newer> list;
  std::map<std::string, int64_t> map;
  std::set<TopicId> set;

  bool operator==(const Everything&) const = default;
};

Everything OneOfEach() {
  return {Position{300}, FromMillis(-2), false,       Newer{1, "a"},
          {{-1, ""}},    {{"k", 64}},    {TopicId{5}}};
}

template <typename T>
void ExpectExtremesSurvive() {
  for (const T value : {std::numeric_limits<T>::min(), T{0}, T{1}, std::numeric_limits<T>::max()}) {
    EXPECT_EQ(Decode<T>(Encode(value)), value);
  }
}

// Stored data depends on these bytes.
TEST(Archive, KeepsItsFormat) {
  const std::string stored =
      "\x07"
      "\xAC\x02"
      "\x03"
      "\x01\x00"
      "\x01\x02\x02\x01\x61"
      "\x01\x02\x01\x00"
      "\x01\x01k\x80\x01"
      "\x01\x05"s;
  EXPECT_EQ(Encode(OneOfEach()), stored);
  EXPECT_TRUE(Decode<Everything>(stored) == OneOfEach());
}

TEST(Archive, RoundTripsExtremes) {
  ExpectExtremesSurvive<bool>();
  ExpectExtremesSurvive<int8_t>();
  ExpectExtremesSurvive<uint16_t>();
  ExpectExtremesSurvive<int32_t>();
  ExpectExtremesSurvive<int64_t>();
  ExpectExtremesSurvive<uint64_t>();
  EXPECT_TRUE(Decode<Everything>(Encode(Everything{})) == Everything{});
}

TEST(Archive, RejectsEveryTruncationAndAnyExcess) {
  const std::string whole = Encode(OneOfEach());
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(Decode<Everything>(whole.substr(0, size))) << size;
  }
  EXPECT_FALSE(Decode<Everything>(whole + '\0'));
}

TEST(Archive, RejectsANumberThatDoesNotFit) {
  EXPECT_FALSE(Decode<bool>(Encode(2U)));
  EXPECT_FALSE(Decode<uint8_t>(Encode(256U)));
  EXPECT_FALSE(Decode<int8_t>(Encode(128)));
  EXPECT_FALSE(Decode<int8_t>(Encode(-129)));
  EXPECT_FALSE(Decode<uint64_t>(std::string(9, '\xFF') + '\x02'));
  EXPECT_FALSE(Decode<uint64_t>(std::string(10, '\x80') + '\x01'));
}

TEST(Archive, AFalseCountCostsNoMemory) {
  const std::string count = Encode(std::numeric_limits<uint64_t>::max());
  EXPECT_FALSE(Decode<std::vector<Newer>>(count));
  EXPECT_FALSE(Decode<std::string>(count));
}

TEST(Archive, AFieldThatOlderDataLacksKeepsItsDefault) {
  EXPECT_EQ(Decode<std::vector<Newer>>(Encode(std::vector<Older>{{1}, {2}})),
            (std::vector<Newer>{{1, "unnamed"}, {2, "unnamed"}}));
}

TEST(Archive, RefusesDataFromALaterRelease) {
  EXPECT_FALSE(Decode<Older>(Encode(Newer{})));
  EXPECT_FALSE(Decode<std::variant<Older>>(Encode(std::variant<Older, Newer>(Newer{}))));
}

}  // namespace
}  // namespace settle
