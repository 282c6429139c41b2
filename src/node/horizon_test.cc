#include "node/horizon.h"

#include "node/node_test.h"

namespace settle::node {
namespace {

using HorizonTest = NodeTest;

TEST_F(HorizonTest, StaysAKeyWindowBeforeWhateverCanComeBack) {
  const auto horizon = [this] {
    return Done(
        Ask<WallTime>([&](const auto& done) { FindHorizon(machine.node().ledger, "shop", done); }));
  };
  ASSERT_TRUE(Save(broker::GroupConfig{"shop", 1, {10 * 24h}, /*overrides_clients=*/true}));
  Send("fails");
  const WallTime before_it = machine.clock.Wall() - 72h;
  const Seen message = client.ReadAll("orders").at(0);
  Done(client.Commit("shop", "orders", 1));
  PassDays(1);
  EXPECT_EQ(horizon(), before_it) << "the group could be rewound";

  Done(client.SendBack("shop", message));
  PassDays(5);
  ASSERT_THAT(BodiesIn(), IsEmpty());
  EXPECT_EQ(horizon(), before_it) << "a timer holds it";
  PassDays(6);
  EXPECT_EQ(horizon(), before_it) << "it is in the retry topic";

  Done(client.SendBack("shop", client.ReadAll("%RETRY%shop").at(0)));
  Done(client.Commit("shop", "%RETRY%shop", 1));
  PassDays(5);
  EXPECT_EQ(horizon(), before_it) << "it is parked";
  ASSERT_TRUE(client.Unpark(client.ListParked().at(0).first, broker::Action::kDiscard));
  EXPECT_EQ(horizon(), machine.clock.Wall() - 72h);
}

}  // namespace
}  // namespace settle::node
