#pragma once

#include <string_view>

#include "settle/lock.h"

namespace settle::test {

inline LockClient OpenLocks(std::string_view kind, std::string_view address) {
  if (kind == "settle") return SettleLocks(address).value();
  if (kind == "redis") return RedisLocks(address).value();
  if (kind == "zookeeper") return ZooKeeperLocks(address).value();
  return SqlLocks(address).value();
}

}  // namespace settle::test
