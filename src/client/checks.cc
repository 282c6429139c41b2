#include "client/checks.h"

#include <memory>
#include <utility>

#include "client/message_form.h"
#include "sdk/transaction.h"
#include "wire/properties.h"

namespace settle::client {
namespace {

constexpr std::string_view kCheckFailed = "a transaction check went unanswered";

}  // namespace

void Checks::Advance() {
  if (cluster_.network().Now() < look_at_) return;
  look_at_ = MonoTime::max();
  cluster_.name_servers().FindBrokers([this](const Result<sdk::Route>& brokers) {
    const bool found = brokers && !brokers->empty();
    if (found) brokers_ = cluster_.Reach(*brokers);
    look_at_ = cluster_.network().Now() + (found ? 10s : 1s);
  });
}

void Checks::OnRequest(sdk::Connection& broker, const wire::Frame& request) {
  if (request.header.code != Raw(wire::RequestCode::kCheckTransaction)) return;
  if (const Status begun = Check(broker, request); !begun) {
    cluster_.reporter().Report(kCheckFailed, begun.error());
  }
}

// A broker that gets no answer asks again.
Status Checks::Check(sdk::Connection& broker, const wire::Frame& request) {
  SETTLE_ASSIGN(const sdk::TransactionCheck check, sdk::TransactionCheck::Read(request));
  const auto property = [&check](std::string_view name) {
    return wire::FindProperty(check.half.properties, name);
  };
  if (property(wire::property::kProducerGroup) != options_.group) return {};
  if (waiting_bytes_ >= options_.max_pending_bytes) {
    return Fail(Code::kUnavailable, "the checks before it hold max_pending_bytes");
  }
  const auto message = std::make_shared<ReceivedMessage>();
  SETTLE_TRY(Decode(check.half, *message));
  message->group = options_.group;
  message->broker = check.broker;
  message->attempt = ParseNumber<int32_t>(property(wire::property::kCheckCount)).value_or(1);
  const size_t bytes = sizeof *message + message->body.size() + check.half.properties.size();
  waiting_bytes_ += bytes;

  const auto ask = [this, message] {
    return Shielded("check", [&]() -> Result<Verdict> { return options_.check(*message); });
  };
  const auto answer = [this, message, bytes, offset = check.offset, position = check.position,
                       asker = broker.weak_from_this()](const Result<Verdict>& verdict) {
    waiting_bytes_ -= bytes;
    if (!verdict) return cluster_.reporter().Report(kCheckFailed, verdict.error());
    const auto connection = std::static_pointer_cast<sdk::Connection>(asker.lock());
    if (!connection || *verdict == Verdict::kUnknown) return;
    const bool commits = *verdict == Verdict::kCommit;
    sdk::EndTransaction{.group = options_.group,
                        .broker = message->broker,
                        .topic = message->topic,
                        .client_id = message->id,
                        .offset = offset,
                        .position = position,
                        .decision = commits ? sdk::Decision::kCommit : sdk::Decision::kRollBack,
                        .answers_check = true}
        .Write(*connection);
  };
  RunThen(thread_, ask, answer);
  return {};
}

}  // namespace settle::client
