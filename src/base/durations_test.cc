#include "base/durations.h"

#include <gtest/gtest.h>

namespace settle {
namespace {

TEST(Durations, ReadBackWhatIsWritten) {
  for (const Duration time : std::initializer_list<Duration>{0ms, 1ms, 1500ms, 90s, 10min, 72h}) {
    EXPECT_EQ(ParseDuration(DurationText(time)), time);
  }
  EXPECT_EQ(DurationText(72h), "3d");
}

TEST(Durations, NeedAUnitAndAWholeNumberInRange) {
  for (const char* text :
       {"", "72", "h", "-1h", "1.5h", "1 h", "1H", "36501d", "99999999999999999d"}) {
    EXPECT_EQ(ParseDuration(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace settle
