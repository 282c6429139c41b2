#include "broker/imports.h"

#include <array>

#include "base/archive.h"
#include "base/base64.h"
#include "http/handlers.h"

namespace settle::http {
namespace {

// An overload for each kind of step. Each gives what TakeMessages() does.
struct StepTaker {
  const broker::Decision& decision;
  node::Node& node;

  static Result<Duration> OnTime(const Status& taken) {
    return taken.map([] { return Duration(); });
  }

  Result<Duration> operator()(const wire::ImportTopics& step) const {
    return OnTime(broker::TakeTopics(decision, step));
  }
  Result<Duration> operator()(const wire::ImportMessages& step) const {
    return broker::TakeMessages(decision, step);
  }
  Result<Duration> operator()(const wire::ImportGroups& step) const {
    node.offsets.Flush(decision);
    return OnTime(broker::TakeGroups(decision, step, node.sessions.OnlineTest()));
  }
  Result<Duration> operator()(const wire::CutImport& step) const {
    return OnTime(broker::CutImport(decision, step));
  }
  Result<Duration> operator()(const wire::FinishImport& /*step*/) const {
    return OnTime(broker::FinishImport(decision));
  }
  Result<Duration> operator()(const wire::ForgetImport& /*step*/) const {
    return OnTime(broker::ForgetImport(decision));
  }
};

json::object StreamJson(const broker::State& state, std::string_view name,
                        const broker::ImportStream& stream) {
  json::object shown{{"name", name},
                     {"first", stream.first},
                     {"next", stream.next},
                     {"messages", stream.messages},
                     {"last_hash", std::to_string(stream.last_hash)}};
  if (const broker::Topic* topic =
          stream.queue ? state.topics.Find(stream.queue->topic) : nullptr) {
    shown["topic"] = topic->config.name;
    shown["queue"] = stream.queue->number;
  }
  return shown;
}

}  // namespace

Status HandleShowImport(Call& call) {
  constexpr size_t kPage = 2000;
  static constexpr std::array kPhases = {"none", "copying", "cut", "finished"};
  const std::string_view after = call.fields.OptionalText("after");
  SETTLE_TRY(call.fields.Finish());
  const broker::State& state = call.node().ledger.state();
  const broker::Import& imported = state.imported;
  json::array streams;
  auto next = imported.streams.upper_bound(after);
  for (; next != imported.streams.end() && streams.size() < kPage; ++next) {
    streams.push_back(StreamJson(state, next->first, next->second));
  }
  call.Reply({{"phase", kPhases.at(Raw(imported.phase))},
              {"note", ToBase64(imported.note)},
              {"streams", std::move(streams)},
              {"more", next != imported.streams.end()}});
  return {};
}

Status HandleImportStep(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  const std::optional<wire::ImportStep> step = Decode<wire::ImportStep>(call.request.body);
  if (!step) {
    return Fail(Code::kInvalid, "field 'body' must be from this release's `settle migrate`");
  }
  node::Node& node = call.node();
  SETTLE_ASSIGN(const Duration late, node.ledger.Decide([&](const broker::Decision& decision) {
    return std::visit(StepTaker{decision, node}, *step);
  }));
  call.Reply({{"late_ms", late.count()}});
  return {};
}

}  // namespace settle::http
