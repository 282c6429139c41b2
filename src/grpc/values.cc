#include "grpc/values.h"

#include <boost/algorithm/hex.hpp>

#include <algorithm>

#include "base/utf8.h"

namespace settle::grpc {

Duration DurationOf(const v2::Time& time) {
  constexpr int64_t kMostSeconds = 200'000'000'000;  // Clients' times end in the year 9999.
  return std::chrono::seconds(std::clamp(time.seconds(), -kMostSeconds, kMostSeconds)) +
         std::chrono::duration_cast<Duration>(std::chrono::nanoseconds(time.nanos()));
}

void SetTime(v2::Time& time, Duration value) {
  // A classic producer can give any time of birth, and clients throw on one out of range.
  value = std::clamp<Duration>(value, 0ms, 7000 * 365 * 24h);
  time.set_seconds(value / 1s);
  time.set_nanos(static_cast<int32_t>(value % 1s / 1ns));
}

std::string AsText(std::string_view bytes) { return ValidUtf8(std::string(bytes)); }

std::string UpperHex(std::string_view bytes) {
  std::string text(2 * bytes.size(), '\0');
  boost::algorithm::hex(bytes, text.begin());
  return text;
}

wire::Subscription SubscriptionOf(const v2::Resource& topic, const v2::FilterExpression& filter) {
  if (filter.type() == v2::FilterExpression::SQL) {
    return {topic.name(), std::string(wire::kSqlLanguage), filter.expression()};
  }
  return {topic.name(), std::string(wire::kTagLanguage),
          filter.expression().empty() ? "*" : filter.expression()};
}

}  // namespace settle::grpc
