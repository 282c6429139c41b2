#include "node/journey.h"

#include <array>

#include "base/times.h"
#include "http/attempts.h"
#include "http/handlers.h"
#include "http/message_row.h"
#include "http/positions.h"

namespace settle::http {
namespace {

json::object StepJson(const node::Traces& traces, const node::Step& step) {
  constexpr auto kKinds =
      std::to_array<std::string_view>({"outbox", "transaction", "timer", "stored"});
  constexpr auto kStates = std::to_array<std::string_view>(
      {"open", "parked", "committed", "rolled_back", "waiting", "fired", "cancelled", "ended"});
  static_assert(kStates.size() == Raw(node::Step::State::kEnded) + 1);
  json::object shown{
      {"kind", kKinds.at(Raw(step.kind))}, {"at", TimeText(step.at)}, {"detail", step.detail}};
  if (step.state) shown["state"] = kStates.at(Raw(*step.state));
  if (step.timer) shown["id"] = TimerIdText(*step.timer);
  if (step.kind == node::Step::Kind::kTransaction && traces.half) {
    shown["id"] = std::to_string(Raw(*traces.half));
  }
  return shown;
}

json::object DeliveryJson(const node::Delivery& delivery) {
  constexpr auto kStates =
      std::to_array<std::string_view>({"waiting", "in_flight", "done", "passed", "filtered_out",
                                       "retrying", "parked", "dead_letter", "unknown"});
  static_assert(kStates.size() == Raw(node::Delivery::State::kUnknown) + 1);
  json::object shown{{"group", delivery.group},
                     {"state", kStates.at(Raw(delivery.state))},
                     {"detail", delivery.detail},
                     {"failures", delivery.failures}};
  if (delivery.retry_at) shown["retry_at"] = TimeText(*delivery.retry_at);
  if (delivery.parked) shown["parked_id"] = std::to_string(Raw(*delivery.parked));
  json::array retries;
  for (const node::Copy& copy : delivery.retries) {
    retries.push_back(json::object{{"position", std::to_string(Raw(copy.position))},
                                   {"at", TimeText(copy.stored_at)}});
  }
  shown["retries"] = std::move(retries);
  json::array attempts;
  for (const auto& [id, attempt] : delivery.attempts.rows)
    attempts.push_back(AttemptJson(id, attempt));
  shown["attempts"] = std::move(attempts);
  return shown;
}

json::object JourneyJson(node::Node& node, const node::Traces& traces) {
  const node::Journey journey = node::JourneyOf(node, traces);
  json::array steps;
  for (const node::Step& step : journey.steps) steps.push_back(StepJson(traces, step));
  json::array groups;
  for (const node::Delivery& delivery : journey.deliveries)
    groups.push_back(DeliveryJson(delivery));
  return {{"message", MessageRow(node.ledger.state(), traces.asked)},
          {"steps", std::move(steps)},
          {"groups", std::move(groups)}};
}

}  // namespace

Status HandleShowJourney(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  SETTLE_ASSIGN(const Position position, NamedPosition(call, "position"));
  node::Node& node = call.node();
  node::FindTraces(node.ledger, node.sessions, position,
                   call.DeferWith(std::bind_front(JourneyJson, std::ref(node))));
  return {};
}

}  // namespace settle::http
