#include "wire/json_body.h"

#include <gtest/gtest.h>

#include <string>

namespace settle::wire {
namespace {

// What `read` makes of the body {"a": value}, or the fault that it meets.
template <typename Read>
std::string ReadMember(std::string_view value, Read read) {
  const auto made = ReadJsonBody(fmt::format(R"({{"a":{}}})", value), read);
  return made ? fmt::format("{}", *made) : made.error().message;
}

std::string BodyFault(std::string_view body) {
  const auto made = ReadJsonBody(body, [](const JsonObject& json) { return json.Text("a"); });
  return made ? "none" : made.error().message;
}

TEST(JsonBody, TakesNullAndEmptyAsMissing) {
  EXPECT_EQ(BodyFault(R"({"a":"paid"})"), "none");
  for (const char* body : {"{}", R"({"a":null})", R"({"a":""})"}) {
    EXPECT_EQ(BodyFault(body), "'a' in the body must be given") << body;
  }
  EXPECT_EQ(BodyFault(R"({"a":1})"), "'a' in the body must be a string");
}

TEST(JsonBody, TakesWholeNumbersBareOrQuoted) {
  const auto read = [](const JsonObject& json) { return json.Int32("a"); };
  EXPECT_EQ(ReadMember("-2147483648", read), "-2147483648");
  EXPECT_EQ(ReadMember(R"("7")", read), "7");
  for (const char* value : {"2147483648", "null"}) {
    EXPECT_EQ(ReadMember(value, read), "'a' in the body must be a 32-bit whole number") << value;
  }
  for (const char* value : {"1.5", "9223372036854775808", R"("7x")", "true"}) {
    EXPECT_EQ(ReadMember(value, read), "'a' in the body must be a whole number") << value;
  }
}

TEST(JsonBody, TakesAChoiceByNameOrPlace) {
  const auto read = [](const JsonObject& json) { return json.Choice("a", {"ON", "OFF"}); };
  EXPECT_EQ(ReadMember(R"("ON")", read), "ON");
  EXPECT_EQ(ReadMember("1", read), "OFF");
  EXPECT_EQ(ReadMember("2", read), "'a' in the body must be a known value");
  EXPECT_EQ(ReadMember("-1", read), "'a' in the body must be a known value");
}

TEST(JsonBody, TakesOnlyArraysOfObjects) {
  const auto read = [](const JsonObject& json) { return json.Objects("a").size(); };
  EXPECT_EQ(ReadMember("[{},{}]", read), "2");
  EXPECT_EQ(ReadMember("null", read), "0");
  EXPECT_EQ(ReadMember("{}", read), "'a' in the body must be an array");
  EXPECT_EQ(ReadMember("[{},1]", read), "the body lacks a JSON object");
}

TEST(JsonBody, RefusesWhatIsMalformedDeepOrLarge) {
  EXPECT_EQ(BodyFault("[]"), "the body lacks a JSON object");
  EXPECT_EQ(BodyFault(R"({"a":)"), "the body is not JSON: incomplete JSON");
  EXPECT_EQ(BodyFault(std::string(kMaxJsonBodyBytes, '[')), "the body is not JSON: too deep");
  EXPECT_EQ(BodyFault(std::string(kMaxJsonBodyBytes + 1, ' ')),
            "the body is 4194305 bytes; the limit is 4194304");
}

}  // namespace
}  // namespace settle::wire
