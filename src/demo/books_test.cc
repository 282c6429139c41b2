#include "demo/books.h"

#include <gtest/gtest.h>

#include "base/temp_directory.h"

namespace settle::demo {
namespace {

TEST(AuditBooks, AgreesOnlyWhenEachPaymentIsCountedOnceOnItsOwnOrder) {
  const TempDirectory directory;
  Database payments = OpenDatabase(directory.path() / "payments.db").value();
  Database orders = OpenDatabase(directory.path() / "orders.db").value();
  ASSERT_TRUE(OpenShop(payments, orders));
  ASSERT_TRUE(Pay(payments, 1));
  const int64_t cents = AuditBooks(payments, orders)->debited;
  const auto agrees_if_marked = [&](std::initializer_list<int64_t> marked) {
    EXPECT_TRUE(orders.Execute("UPDATE orders SET paid = 0"));
    for (const int64_t order : marked) EXPECT_TRUE(MarkPaid(orders, order, cents));
    return AuditBooks(payments, orders).value().agrees;
  };

  EXPECT_TRUE(agrees_if_marked({1}));
  EXPECT_FALSE(agrees_if_marked({}));
  EXPECT_FALSE(agrees_if_marked({1, 1}));
  EXPECT_FALSE(agrees_if_marked({2}));
}

}  // namespace
}  // namespace settle::demo
