#include "node/node_test.h"

namespace settle::node {
namespace {

class SearchTest : public NodeTest {
 protected:
  std::vector<std::string> Find(std::string key, store::TimeRange stored = {}, int most = 100,
                                store::KeyKind kind = store::KeyKind::kUserKey) {
    return Bodies(client.Search("orders", {.kind = kind,
                                           .key = std::move(key),
                                           .stored = stored,
                                           .max_messages = most,
                                           .max_bytes = kMiB}));
  }
};

TEST_F(SearchTest, FindsEachMatchOnceNewestFirstWhereverItIsIndexed) {
  Send("saved", {{"KEYS", "7 x 7"}, {"UNIQ_KEY", "ID"}});
  Done(client.Send("refunds", "other topic", {{"KEYS", "7"}}));
  SendFiller();
  machine.Pass(2min, 1min);
  const WallTime later = machine.clock.Wall();
  Send("recent", {{"KEYS", "7"}});
  Send("similar", {{"KEYS", "77 ID"}});

  for (int start = 0; start < 2; ++start) {
    EXPECT_THAT(Find("7"), ElementsAre("recent", "saved"));
    EXPECT_THAT(Find("7", {}, 1), ElementsAre("recent"));
    EXPECT_THAT(Find("7", {.first = later}), ElementsAre("recent"));
    EXPECT_THAT(Find("7", {.last = later - 1ms}), ElementsAre("saved"));
    EXPECT_THAT(Find("ID", {}, 100, store::KeyKind::kClientId), ElementsAre("saved"));
    machine.Stop();
    ASSERT_TRUE(machine.disk.Remove("index"));
    ASSERT_TRUE(machine.Start());
  }
}

TEST_F(SearchTest, KeysWhoseHashesCollideNeitherShowNorHideEachOther) {
  // They agree in all of the hash that is indexed: its top half, and the bucket.
  const std::array<std::string, 2> keys = {"order-14529089", "order-29419335"};
  const auto hash = [](std::string_view key) {
    return Raw(store::HashKey(TopicId{1}, store::KeyKind::kUserKey, key));
  };
  ASSERT_EQ((hash(keys[0]) ^ hash(keys[1])) & 0xFFFF'FFFF'0000'00FF, 0);
  for (const std::string& key : keys) Send(key, {{"KEYS", key}});

  for (int place = 0; place < 2; ++place) {
    for (const std::string& key : keys) EXPECT_THAT(Find(key, {}, 1), ElementsAre(key));
    SendFiller();
    machine.Pass(2min, 1min);
  }
}

TEST_F(SearchTest, LeavesOutWhatIsTrimmed) {
  Send("old", {{"KEYS", "7"}});
  machine.Pass(4 * 24h, 12h);
  Send("new", {{"KEYS", "7"}});
  EXPECT_THAT(Find("7"), ElementsAre("new"));
}

}  // namespace
}  // namespace settle::node
