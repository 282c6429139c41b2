#include "callback/settings.h"

#include "callback/schedule.h"
#include "callback/signing.h"

namespace settle::callback {
namespace {

Status CheckUrl(const std::string& url, const AddressGuard& guard) {
  SETTLE_ASSIGN(const HostPort where, http_client::DestinationOf(url));
  const std::optional<Address> literal =
      Address::Parse(where.host == "localhost" ? "127.0.0.1" : where.host, where.port);
  return literal ? guard.Check(*literal) : Status();
}

// `start` is of the message.
auto Blame(std::string_view start) {
  return [start](const Error& error) {
    return Error{Code::kInvalid, fmt::format("{} {}", start, error.message)};
  };
}

}  // namespace

Result<broker::NewCallback> Complete(broker::NewCallback added, std::string_view retry,
                                     const AddressGuard& guard) {
  broker::Callback& callback = added.callback;
  SETTLE_TRY(CheckUrl(callback.url, guard).map_error(Blame("field 'url' cannot be used:")));
  if (callback.secret.empty()) callback.secret = NewSecret();
  SETTLE_TRY(KeysOf(callback.secret).map_error(Blame("field 'secret'")));
  SETTLE_ASSIGN(Schedule schedule, ParseSchedule(retry).map_error(Blame("field 'retry'")));
  added.retry_schedule = std::move(schedule.waits);
  callback.jitter = schedule.jitter;
  return added;
}

}  // namespace settle::callback
