#pragma once

#include <filesystem>

#include "base/result.h"
#include "settle/database.h"

// The two services' databases. Money is in cents.
namespace settle::demo {

constexpr int64_t kOrders = 1000;  // Their ids are from 1.
constexpr int64_t kFrozenOrder = 777;

Result<Database> OpenDatabase(const std::filesystem::path& file);

// Makes the tables, the customers' accounts, and the unpaid orders, of which one is frozen.
Status OpenShop(Database& payments, Database& orders);

// All that the payment service does: one transaction, with no call to anyone.
Status Pay(Database& payments, int64_t order);

// What the order service does. Doing it twice would count the money twice. Fails with kForbidden
// if the order is frozen.
Status MarkPaid(Database& orders, int64_t order, int64_t cents);

Status Unfreeze(Database& orders, int64_t order);

Result<int64_t> CountPaidOrders(Database& orders);

struct Audit {
  int64_t payments = 0;
  int64_t debited = 0;
  int64_t paid_orders = 0;
  int64_t credited = 0;
  bool agrees = false;  // In total, and order by order.
};

Result<Audit> AuditBooks(Database& payments, Database& orders);

}  // namespace settle::demo
