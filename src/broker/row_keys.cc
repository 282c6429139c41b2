#include "broker/row_keys.h"

#include "base/bytes.h"

namespace settle::broker {
namespace {

std::string RowKey(char table, std::integral auto... parts) {
  std::string key(1, table);
  (AppendBig(key, parts), ...);
  return key;
}

}  // namespace

std::string TimerKey(TimerId id) { return RowKey('t', ToMillis(id.due), Raw(id.set_at)); }

TimerId ParseTimerKey(std::string_view key) {
  ByteReader in(key.substr(1));
  return {FromMillis(in.Int<int64_t>()), Position{in.Int<uint64_t>()}};
}

std::string SentBackKey(Position message, GroupId group) {
  return RowKey('s', Raw(message), Raw(group));
}

}  // namespace settle::broker
