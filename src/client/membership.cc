#include "client/membership.h"

#include <utility>

namespace settle::client {
namespace {

// Keeps the promise once every share has an outcome.
void KeepIfDue(std::optional<std::promise<Status>>& promise, const std::list<Share>& shares,
               std::optional<Status> (Share::*outcome_of)() const) {
  if (!promise) return;
  Status whole;
  for (const Share& share : shares) {
    const std::optional<Status> outcome = (share.*outcome_of)();
    if (!outcome) return;
    if (whole) whole = *outcome;
  }
  std::exchange(promise, std::nullopt)->set_value(std::move(whole));
}

}  // namespace

Membership::Membership(const ConsumerOptions& options, std::span<const HostPort> name_servers,
                       sdk::Security security, Stock& stock, Reporter& reporter)
    : cluster_(name_servers, std::move(security), options.timeout, HeartbeatOf(options), reporter),
      member_{options, cluster_, stock, [this] { AdvanceSoon(); }} {
  for (Interest& interest : InterestsOf(options))
    shares_.emplace_back(member_, std::move(interest));
}

Status Membership::Join() {
  std::future<Status> joined = joined_->get_future();
  cluster_.Start([this] { Advance(); },
                 [this](sdk::Connection& /*broker*/, const wire::Frame& request) {
                   if (request.header.code != Raw(wire::RequestCode::kMembersChanged)) return;
                   for (Share& share : shares_) share.OnMembersChanged();
                   AdvanceSoon();
                 });
  const bool in_time = joined.wait_for(member_.options.timeout) == std::future_status::ready;
  return in_time ? joined.get() : Status();
}

Status Membership::Leave() {
  std::promise<Status> promise;
  std::future<Status> left = promise.get_future();
  cluster_.network().Post([this, &promise] {
    left_ = std::move(promise);
    for (Share& share : shares_) share.Leave();
    Advance();
  });
  const bool in_time = left.wait_for(member_.options.timeout) == std::future_status::ready;
  member_.stock.Silence();
  cluster_.Stop();
  Status outcome = in_time ? left.get()
                           : Fail(Code::kUnknownOutcome,
                                  "a Delivery is still open, or a broker did not answer in time");
  if (outcome) return {};
  return Fail(Code::kUnknownOutcome, "some offsets may not be stored: {}", outcome.error().message);
}

void Membership::AdvanceSoon() {
  if (std::exchange(advance_due_, true)) return;
  cluster_.network().Post([this] {
    advance_due_ = false;
    Advance();
  });
}

void Membership::Advance() {
  for (Share& share : shares_) share.Advance();
  KeepIfDue(joined_, shares_, &Share::Joined);
  KeepIfDue(left_, shares_, &Share::Left);
}

}  // namespace settle::client
