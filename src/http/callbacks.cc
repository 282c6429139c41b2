#include "node/callbacks.h"

#include <algorithm>

#include "broker/groups.h"
#include "broker/names.h"
#include "http/audit.h"
#include "http/filters.h"
#include "http/handlers.h"
#include "http/paging.h"
#include "http/when.h"
#include "node/administration.h"

namespace settle::http {
namespace {

std::string WithoutCredentials(std::string url) {
  const size_t scheme_end = url.find("//");
  const size_t start = scheme_end == std::string::npos ? 0 : scheme_end + 2;
  const size_t at = url.rfind('@', url.find_first_of("/?#", start));
  return at == std::string::npos || at < start ? url : url.replace(start, at - start, "***");
}

// Leaves out the messages that are waiting for the time of their next attempt.
int64_t BacklogOf(const broker::State& state, const broker::Group& group) {
  int64_t backlog = 0;
  for (const auto& [id, progress] : group.progress) {
    const broker::Queue* queue = state.FindQueue(id);
    if (queue == nullptr) continue;
    const broker::LeasedQueue* leased = FindIn(group.leases, id);
    backlog +=
        queue->end - std::max(leased != nullptr ? leased->next : progress.offset, queue->begin);
    if (leased != nullptr) backlog += std::ssize(leased->open);
  }
  return backlog;
}

json::object CallbackJson(const broker::State& state, const broker::Group& group) {
  const broker::Callback& callback = group.callback.value();
  json::array retry;
  for (const Duration wait : group.config.retry_schedule) retry.emplace_back(wait.count());
  json::object shown{{"name", group.config.name},
                     {"topic", callback.topic},
                     {"url", WithoutCredentials(callback.url)},
                     {"state", callback.paused ? "paused" : "active"},
                     {"backlog", BacklogOf(state, group)},
                     {"ordered", callback.ordered},
                     {"form", callback.form},
                     {"timeout_ms", callback.timeout.count()},
                     {"concurrency", callback.concurrency}};
  shown["retry_ms"] = std::move(retry);
  SetIfAny(shown, "paused_because", callback.paused.value_or(""));
  SetIfAny(shown, "filter", callback.filter);
  if (!callback.filter.empty()) shown["filter_language"] = callback.filter_language;
  if (callback.expected_body) shown["expect_body"] = *callback.expected_body;
  return shown;
}

Result<json::object> ShowCallback(const broker::State& state, std::string_view name) {
  SETTLE_ASSIGN(const broker::Group* group, broker::FindCallback(state, name));
  return CallbackJson(state, *group);
}

// Nothing for the oldest message.
Result<std::optional<WallTime>> StartOf(std::string_view from, WallTime now) {
  if (from.empty() || from == "oldest") return std::nullopt;
  return ParseWhen("from", from, now);
}

broker::Callback ReadCallback(Fields& in, const GivenFilter& filter) {
  broker::Callback callback{.topic = std::string(in.Text("topic")),
                            .url = std::string(in.Text("url")),
                            .filter_language = filter.language,
                            .filter = filter.expression,
                            .secret = std::string(in.OptionalText("secret")),
                            .ordered = in.Flag("ordered").value_or(false),
                            .form = in.Flag("form").value_or(false)};
  if (const auto body = in.OptionalText("expect_body"); !body.empty())
    callback.expected_body = body;
  callback.timeout = in.Millis("timeout_ms").value_or(callback.timeout);
  callback.concurrency = in.Number("concurrency", 1, INT32_MAX).value_or(callback.concurrency);
  return callback;
}

struct Altered {
  broker::Callback callback;
  std::optional<std::vector<Duration>> retry_schedule;
};

// Stores what change(altered) makes of the callback that the path names.
template <typename Change>
Result<json::object> Alter(Call& call, std::string_view for_audit, Change change) {
  SETTLE_ASSIGN(const Signature by, ReadSignature(call));
  return call.node().ledger.Decide([&](const broker::Decision& decision) -> Result<json::object> {
    SETTLE_ASSIGN(const auto* group, broker::FindCallback(decision.state, call.Part("name")));
    Altered altered{group->callback.value()};
    SETTLE_TRY(change(altered));
    SETTLE_TRY(broker::AlterCallback(decision, *group, altered.callback, altered.retry_schedule));
    broker::Audit(decision, by, broker::Action::kChangeGroup, group->config.name,
                  std::string(for_audit));
    return CallbackJson(decision.state, *group);
  });
}

Status SetPaused(Call& call, const std::optional<std::string>& why) {
  SETTLE_ASSIGN(const json::object shown,
                Alter(call, why ? "paused" : "resumed", [&why](Altered& altered) {
                  altered.callback.paused = why;
                  return Status();
                }));
  call.Reply(shown);
  return {};
}

}  // namespace

Status HandleAddCallback(Call& call) {
  Fields& in = call.fields;
  const std::string name(in.Text("name"));
  const GivenFilter filter = GivenFilter::Read(in);
  const broker::Callback given = ReadCallback(in, filter);
  const std::string_view retry = in.OptionalText("retry");
  const std::string_view from = in.OptionalText("from");
  SETTLE_TRY(in.Finish());
  SETTLE_TRY(About("name", broker::CheckGroupName(name)));
  SETTLE_TRY(About("topic", broker::CheckTopicName(given.topic)));
  SETTLE_TRY(filter.Compile(call.node()));
  node::Ledger& ledger = call.node().ledger;
  SETTLE_ASSIGN(const std::optional<WallTime> start, StartOf(from, ledger.clock().Wall()));
  SETTLE_ASSIGN(broker::NewCallback added,
                call.connection().service().complete_callback({name, given}, retry));

  const std::string made_secret = given.secret.empty() ? added.callback.secret : "";
  node::AddCallback(ledger, std::move(added), start,
                    [later = call.Defer(), &ledger, name, made_secret](const Status& status) {
                      auto shown =
                          status.and_then([&] { return ShowCallback(ledger.state(), name); });
                      if (!shown) return later.Refuse(shown.error());
                      SetIfAny(*shown, "secret", made_secret);
                      later.Reply(*shown, 201);
                    });
  return {};
}

Status HandleListCallbacks(Call& call) {
  const std::string_view after = call.fields.OptionalText("after");
  const size_t limit = ReadLimit(call.fields);
  SETTLE_TRY(call.fields.Finish());
  const broker::State& state = call.node().ledger.state();
  std::vector<const broker::Group*> groups;
  for (const broker::Group& group : state.groups.all()) {
    if (group.callback && group.config.name > after) groups.push_back(&group);
  }
  std::ranges::sort(groups, {},
                    [](const auto* group) -> const auto& { return group->config.name; });
  json::array page;
  for (const broker::Group* group : groups | std::views::take(limit)) {
    page.push_back(CallbackJson(state, *group));
  }
  ReplyWithPage(call, std::move(page), "name", limit, groups.size() > limit);
  return {};
}

Status HandleShowCallback(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  SETTLE_ASSIGN(const auto shown, ShowCallback(call.node().ledger.state(), call.Part("name")));
  call.Reply(shown);
  return {};
}

Status HandleRemoveCallback(Call& call) {
  SETTLE_ASSIGN(const Signature by, ReadSignature(call));
  SETTLE_TRY(broker::FindCallback(call.node().ledger.state(), call.Part("name")));
  SETTLE_TRY(node::DeleteGroup(call.node(), call.Part("name"), by));
  call.Reply({});
  return {};
}

Status HandlePauseCallback(Call& call) { return SetPaused(call, "a person paused it"); }
Status HandleResumeCallback(Call& call) { return SetPaused(call, std::nullopt); }

Status HandleChangeCallback(Call& call) {
  const std::string_view url = call.fields.OptionalText("url");
  const std::string_view expected_body = call.fields.OptionalText("expect_body");
  const std::string_view retry = call.fields.OptionalText("retry");
  const std::optional<Duration> timeout = call.fields.Millis("timeout_ms");
  const auto concurrency = call.fields.Number("concurrency", 1, INT32_MAX);
  SETTLE_ASSIGN(const json::object shown,
                Alter(call, url.empty() ? "settings" : "URL", [&](Altered& altered) -> Status {
                  broker::Callback& callback = altered.callback;
                  if (!url.empty()) callback.url = url;
                  if (!expected_body.empty()) callback.expected_body = expected_body;
                  callback.timeout = timeout.value_or(callback.timeout);
                  callback.concurrency = concurrency.value_or(callback.concurrency);
                  SETTLE_ASSIGN(
                      const broker::NewCallback checked,
                      call.connection().service().complete_callback({.callback = callback}, retry));
                  if (!retry.empty()) altered = {checked.callback, checked.retry_schedule};
                  return {};
                }));
  call.Reply(shown);
  return {};
}

Status HandleRotateSecret(Call& call) {
  const std::string_view given = call.fields.OptionalText("secret");
  const Duration overlap(call.fields.Number("overlap_ms", 0, broker::kMaxDelay.count())
                             .value_or(Duration(24h).count()));
  std::string secret;
  SETTLE_ASSIGN(json::object shown, Alter(call, "secret", [&](Altered& altered) -> Status {
                  broker::Callback& callback = altered.callback;
                  broker::NewCallback draft{.callback = callback};
                  draft.callback.secret = given;
                  SETTLE_ASSIGN(draft, call.connection().service().complete_callback(draft, ""));
                  secret = draft.callback.secret;
                  // A repeat must not cut short the time of the secret before.
                  if (secret == callback.secret && overlap > 0ms) return {};
                  callback.old_secret = std::exchange(callback.secret, secret);
                  callback.old_secret_until = call.node().ledger.clock().Wall() + overlap;
                  return {};
                }));
  if (given.empty()) shown["secret"] = secret;
  call.Reply(shown);
  return {};
}

}  // namespace settle::http
