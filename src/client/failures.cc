#include "client/failures.h"

#include <algorithm>

#include "sdk/progress.h"
#include "wire/message.h"
#include "wire/properties.h"

namespace settle::client {
namespace {

constexpr int32_t kUsualMaxAttempts = 17;

void Rest(Member& member, const std::shared_ptr<Shelf>& shelf, Item* item) {
  const MonoTime until = member.Now() + member.options.retry_pause;
  member.stock.Edit(shelf, [&](Shelf& held) {
    item->failures = std::min(item->failures + 1, 1'000'000'000);
    held.window.Rest(item, until);
  });
}

void Finish(Member& member, const std::shared_ptr<Shelf>& shelf, Item* item) {
  Batch one{shelf, {item}};
  member.stock.Finish(one, /*succeeded=*/true);
}

}  // namespace

void DealWithFailure(Member& member, const std::shared_ptr<Shelf>& shelf, Item* item,
                     sdk::Connection* broker) {
  const ConsumerOptions& options = member.options;
  ByteReader record(item->record);
  const wire::Message message = wire::ReadMessage(record);
  const int64_t attempts = int64_t{message.reconsume_count} + item->failures + 1;
  const bool retries_here = options.ordered || options.broadcast;
  if (retries_here && (!options.max_attempts || attempts < *options.max_attempts)) {
    return Rest(member, shelf, item);
  }

  const std::string_view id = wire::FindProperty(message.properties, wire::property::kClientId);
  const std::string name = "message " + Quoted(id);
  if (options.broadcast) {
    member.cluster.reporter().Report(
        "dropped " + name, {Code::kBadMessage, fmt::format("it failed {} times", attempts)});
    return Finish(member, shelf, item);
  }
  if (broker == nullptr) return Rest(member, shelf, item);

  const sdk::SendBack send_back{
      .group = options.group,
      .position = message.position,
      .topic = message.topic,
      .client_id = id,
      .delay_level = retries_here ? sdk::SendBack::kGiveUp : options.retry_level.value_or(0),
      .max_retries = options.max_attempts.value_or(kUsualMaxAttempts) - 1};
  sdk::Call(*broker, send_back, [&member, shelf, item, name](const Status& taken) {
    if (taken) return Finish(member, shelf, item);
    member.cluster.reporter().Report("cannot send back " + name, taken.error());
    Rest(member, shelf, item);
  });
}

}  // namespace settle::client
