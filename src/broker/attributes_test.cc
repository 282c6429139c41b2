#include "broker/attributes.h"

#include <gtest/gtest.h>

namespace settle::broker {
namespace {

TEST(Attributes, SetAndClearATopicsLimits) {
  TopicConfig config;
  ASSERT_TRUE(EditAttribute(config, {"retention", "90m"}));
  EXPECT_EQ(config.retention, 90min);
  ASSERT_TRUE(EditAttribute(config, {"reserve.time", "12"}));
  ASSERT_TRUE(EditAttribute(config, {"max.age", "2d"}));
  ASSERT_TRUE(EditAttribute(config, {"max.bytes", "1000"}));
  // That name has been replaced, so removing it changes nothing.
  ASSERT_TRUE(EditAttribute(config, {"retention", std::nullopt}));
  EXPECT_EQ(config.retention, 12h);
  EXPECT_EQ(config.max_age, 48h);
  EXPECT_EQ(config.max_bytes, 1000);

  for (const char* name : {"reserve.time", "max.age", "max.bytes"}) {
    ASSERT_TRUE(EditAttribute(config, {name, std::nullopt}));
  }
  EXPECT_EQ(config, TopicConfig());
}

TEST(Attributes, SetAndClearAGroupsRetries) {
  GroupConfig config;
  EXPECT_FALSE(EditAttribute(config, {"retry.override", "yes"}));
  EXPECT_FALSE(EditAttribute(config, {"retry.schedule", "1s,2s"}));
  ASSERT_TRUE(EditAttribute(config, {"retry.override", "true"}));
  ASSERT_TRUE(EditAttribute(config, {"retry.schedule", " 1s  10m "}));
  EXPECT_TRUE(config.overrides_clients);
  EXPECT_EQ(config.retry_schedule, (std::vector<Duration>{1s, 10min}));

  for (const char* name : {"retry.override", "retry.schedule"}) {
    ASSERT_TRUE(EditAttribute(config, {name, std::nullopt}));
  }
  EXPECT_EQ(config, GroupConfig());
}

}  // namespace
}  // namespace settle::broker
