#include "http/leasing.h"

#include "base/text.h"

namespace settle::http {

Duration ReadLeaseTime(Fields& fields) {
  return Duration(fields.Number("lease_ms", 1, broker::kMaxLeaseTime.count()).value_or(30'000));
}

std::string ReceiptText(GroupId group, const broker::Receipt& receipt) {
  return fmt::format("{}-{}-{}-{}-{}-{}", Raw(group), Raw(receipt.queue.topic),
                     receipt.queue.number, receipt.offset, ToMillis(receipt.issued_at),
                     ToMillis(receipt.until));
}

std::optional<broker::Receipt> ReadReceipt(GroupId group, std::string_view text) {
  const auto owner = ParseNumber<uint32_t>(TakeUntil(text, "-"));
  const auto topic = ParseNumber<uint32_t>(TakeUntil(text, "-"));
  const auto queue = ParseNumber<int32_t>(TakeUntil(text, "-"));
  const auto offset = ParseNumber<int64_t>(TakeUntil(text, "-"));
  const auto issued_at = ParseNumber<int64_t>(TakeUntil(text, "-"));
  const auto until = ParseNumber<int64_t>(text);
  if (owner != Raw(group) || !topic || !queue || !offset || !issued_at || !until) {
    return std::nullopt;
  }
  return broker::Receipt{
      {TopicId{*topic}, *queue}, *offset, FromMillis(*issued_at), FromMillis(*until)};
}

}  // namespace settle::http
