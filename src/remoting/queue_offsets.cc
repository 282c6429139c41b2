#include "node/lookups.h"
#include "remoting/handlers.h"

namespace settle::remoting {
namespace {

Result<store::QueueRange> ReadRange(Call& call) {
  const std::string_view topic = call.fields.Text("topic");
  const auto queue = call.fields.Number<int32_t>("queueId");
  SETTLE_TRY(call.fields.status());
  return node::CommittedRange(call.node().ledger, topic, queue);
}

}  // namespace

Status HandleMinOffset(Call& call) {
  SETTLE_ASSIGN(const store::QueueRange range, ReadRange(call));
  call.Reply({{"offset", wire::Digits(range.begin)}});
  return {};
}

Status HandleMaxOffset(Call& call) {
  SETTLE_ASSIGN(const store::QueueRange range, ReadRange(call));
  call.Reply({{"offset", wire::Digits(range.end)}});
  return {};
}

// The lower boundary is the first message at or after the time; the upper, the last at or before.
Status HandleSearchOffset(Call& call) {
  const WallTime time = FromMillis(call.fields.Number<int64_t>("timestamp"));
  const bool upper = call.fields.OptionalText("boundaryType") == "UPPER";
  SETTLE_ASSIGN(const store::QueueRange range, ReadRange(call));
  const auto reached = [time, upper](const store::IndexEntry& entry) {
    return upper ? entry.stored_at > time : entry.stored_at >= time;
  };
  call.node().ledger.store().messages().Seek(
      range, reached, [later = call.Defer(), range, upper](const Result<QueueOffset>& found) {
        if (!found) return later->Refuse(found.error());
        later->Reply({{"offset", wire::Digits(std::max(*found - (upper ? 1 : 0), range.begin))}});
      });
  return {};
}

Status HandleEarliestStoreTime(Call& call) {
  SETTLE_ASSIGN(const store::QueueRange range, ReadRange(call));
  if (range.begin == range.end) {
    call.Reply({{"timestamp", "-1"}});
    return {};
  }
  call.node().ledger.store().messages().Describe(
      range.queue, range.begin, [later = call.Defer()](const Result<store::IndexEntry>& entry) {
        if (!entry) return later->Refuse(entry.error());
        later->Reply({{"timestamp", wire::Digits(ToMillis(entry->stored_at))}});
      });
  return {};
}

}  // namespace settle::remoting
