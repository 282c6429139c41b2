#include "wire/fields.h"

#include <gtest/gtest.h>

#include <vector>

namespace settle::wire {
namespace {

std::string FaultOf(const FieldReader& reader) {
  return reader.status() ? "none" : reader.status().error().message;
}

TEST(FieldReader, ReadsWhatIsThere) {
  const Digits offset(INT64_MAX);
  const std::vector<Field> fields = {{"", "x"}, {"topic", "paid"}, {"offset", offset}, {"ns", ""}};
  FieldReader reader(fields);
  EXPECT_EQ(reader.Text("topic"), "paid");
  EXPECT_EQ(reader.Number<int64_t>("offset"), INT64_MAX);
  EXPECT_FALSE(reader.OptionalNumber<int32_t>("ns"));
  EXPECT_EQ(reader.OptionalText("top"), "");
  EXPECT_TRUE(reader.Flag("absent", true));
  EXPECT_EQ(FaultOf(reader), "none");
}

TEST(FieldReader, NamesAMalformedNumber) {
  for (const char* text : {"2147483648", "-2147483649", "1x", " 1", "+1", "1.0", "null"}) {
    const Field field{"queueId", text};
    FieldReader reader({&field, 1});
    EXPECT_EQ(reader.Number<int32_t>("queueId"), 0);
    EXPECT_EQ(FaultOf(reader), fmt::format("field 'queueId' is '{}', but must be a whole number "
                                           "from -2147483648 to 2147483647",
                                           text));
  }
}

TEST(FieldReader, TakesFlagsAsWordsOrDigits) {
  const std::vector<Field> fields = {
      {"a", "true"}, {"b", "1"}, {"c", "false"}, {"d", "0"}, {"e", "yes"}};
  FieldReader reader(fields);
  EXPECT_TRUE(reader.Flag("a", false) && reader.Flag("b", false));
  EXPECT_FALSE(reader.Flag("c", true) || reader.Flag("d", true));
  EXPECT_FALSE(reader.Flag("e", true));
  EXPECT_EQ(FaultOf(reader), "field 'e' is 'yes', but must be true or false");
}

TEST(FieldReader, KeepsTheFirstFault) {
  const std::vector<Field> fields = {{"topic", ""}, {"offset", "x"}};
  FieldReader reader(fields);
  reader.Text("topic");
  reader.Number<int64_t>("offset");
  EXPECT_EQ(FaultOf(reader), "field 'topic' is missing");
}

}  // namespace
}  // namespace settle::wire
