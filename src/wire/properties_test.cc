#include "wire/properties.h"

#include <gtest/gtest.h>

namespace settle::wire {
namespace {

TEST(Properties, AreFoundByWholeNameWithOrWithoutTheLastSeparator) {
  for (const char* properties : {"KEYS\001k\002TAGS\001t", "KEYS\001k\002TAGS\001t\002"}) {
    EXPECT_EQ(FindProperty(properties, "KEYS"), "k");
    EXPECT_EQ(FindProperty(properties, "TAGS"), "t");
    EXPECT_EQ(FindProperty(properties, "TAG"), "");
  }
}

TEST(Properties, TheLaterOfTwoWinsUnlessItHasNoValue) {
  EXPECT_EQ(FindProperty("K\001x\002K\001y\002K\001\002K\002\002", "K"), "y");
}

TEST(Properties, AValueCannotPoseAsAName) {
  EXPECT_EQ(FindProperty("K\001TAGS\001t", "TAGS"), "");
  EXPECT_EQ(FindProperty("K\001TAGS\001t", "K"), "TAGS\001t");
}

TEST(Properties, AppendingEndsThePreviousOneFirst) {
  std::string properties = "K\001x";
  AppendProperty(properties, "L", "y");
  EXPECT_EQ(properties, "K\001x\002L\001y\002");
}

TEST(Properties, SettingReplacesEveryCopy) {
  std::string properties = "K\001x\002L\001y\002K\001z";
  SetProperty(properties, "K", FindProperty(properties, "L"));
  EXPECT_EQ(properties, "L\001y\002K\001y\002");
  SetProperty(properties, "L", "");
  EXPECT_EQ(properties, "K\001y\002");
}

}  // namespace
}  // namespace settle::wire
