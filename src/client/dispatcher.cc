#include "client/dispatcher.h"

#include <utility>

namespace settle::client {
namespace {

constexpr Duration kPauseBetweenAttempts = 50ms;

// Brokers want a group even of a producer that has no use for one.
constexpr std::string_view kUnnamedGroup = "settle-producer";

// Whether a newer route, or another broker, might cure the refusal.
bool MayBeMisrouted(Code code) {
  return code == Code::kNoTopic || code == Code::kForbidden || code == Code::kInvalid;
}

}  // namespace

Dispatcher::Dispatcher(const ProducerOptions& options, Cluster& cluster, Intake& intake)
    : options_(options),
      cluster_(cluster),
      intake_(intake),
      destinations_(cluster, [this] { AttemptWaiting(); }) {
  if (options.fallback) fallback_.emplace(cluster.network(), options.fallback);
}

void Dispatcher::TakeNewJobs() {
  intake_.TakeAll(new_jobs_);
  const MonoTime now = cluster_.network().Now();
  const WallTime born_at = cluster_.network().clock().Wall();
  for (const JobPtr& job : new_jobs_) {
    job->born_at = born_at;
    if (!job->first().ordering_key.empty()) {
      if (const auto [line, is_free] = lines_.try_emplace(job->Line()); !is_free) {
        line->second.push_back(job);
        continue;
      }
    }
    Begin(job, now);
  }
  new_jobs_.clear();
}

void Dispatcher::Advance() {
  intake_.DropFinished();
  destinations_.Advance();
  AttemptWaiting();
}

void Dispatcher::Begin(const JobPtr& job, MonoTime now) {
  job->deadline = now + options_.timeout;
  if (fallback_ && job->is_send() && fallback_->HasLineOf(*job)) return FallBack(job);
  Attempt(job);
}

void Dispatcher::Attempt(const JobPtr& job) {
  const Result<Destination> to = destinations_.Choose(*job);
  if (!to) return OnFailure(job, to.error());
  if (to->broker == nullptr) return waiting_.push_back(job);
  job->sent.broker = to->broker->name;
  job->sent.queue = to->queue;
  if (job->is_verdict()) return WriteVerdict(job, *to->broker->connection());
  WriteSend(job, *to->broker->connection());
}

void Dispatcher::AttemptWaiting() {
  const MonoTime now = cluster_.network().Now();
  for (const JobPtr& job : std::exchange(waiting_, {})) {
    if (now >= job->deadline) {
      GiveUp(job);
    } else if (now >= job->not_before) {
      Attempt(job);
    } else {
      waiting_.push_back(job);
    }
  }
}

void Dispatcher::WriteSend(const JobPtr& job, sdk::Connection& broker) {
  const bool is_batch = job->kind == SendJob::Kind::kBatch;
  const bool is_half = job->kind == SendJob::Kind::kPrepare;
  sdk::Call(broker,
            sdk::Send{.group = options_.group.empty() ? kUnnamedGroup : options_.group,
                      .broker = job->sent.broker,
                      .topic = job->first().topic,
                      .queue = job->sent.queue,
                      .system_flags = is_half ? wire::kTransactionPrepared : 0,
                      .born_at = job->born_at,
                      .properties = job->properties,
                      .body = is_batch ? job->batch_body : job->first().body,
                      .is_batch = is_batch},
            [this, job](const Result<sdk::Receipt>& receipt) { OnReceipt(job, receipt); });
}

void Dispatcher::WriteVerdict(const JobPtr& job, sdk::Connection& broker) {
  const bool commits = job->kind == SendJob::Kind::kCommit;
  sdk::Call(
      broker,
      sdk::EndTransaction{.group = options_.group,
                          .broker = job->sent.broker,
                          .topic = job->first().topic,
                          .client_id = job->sent.id,
                          .offset = job->sent.offset,
                          .position = job->position,
                          .decision = commits ? sdk::Decision::kCommit : sdk::Decision::kRollBack},
      [this, job](const Status& status) {
        status ? Conclude(job, {}) : OnFailure(job, status.error());
      });
}

void Dispatcher::OnReceipt(const JobPtr& job, const Result<sdk::Receipt>& receipt) {
  if (!receipt) return OnFailure(job, receipt.error());
  // Only RocketMQ says this, and it would store a second attempt too.
  if (receipt->result != 0) {
    return Conclude(
        job, Fail(Code::kUnknownOutcome,
                  "result {}: stored, but not synced or not replicated in time", receipt->result));
  }
  if (job->kind == SendJob::Kind::kPrepare) {
    const Result<Position> position = receipt->ReadPosition();
    if (!position) return OnFailure(job, position.error());
    job->position = *position;
  }
  job->sent.offset = receipt->offset;
  job->sent.queue = receipt->queue.value_or(job->sent.queue);
  Conclude(job, {});
}

void Dispatcher::OnFailure(const JobPtr& job, Error error) {
  destinations_.Doubt(job->first().topic);
  bool worth_retrying = true;
  if (IsRefusal(error)) {
    worth_retrying = MayBeMisrouted(error.code) && !std::exchange(job->was_refused, true);
  } else {
    if (error.code != Code::kUnavailable) job->may_be_stored = true;
    // With a fallback there is no need to keep the program waiting.
    if (job->is_send() && fallback_) worth_retrying = false;
    if (job->may_be_stored && !job->IsRepeatable()) worth_retrying = false;
  }
  job->last_failure = std::move(error);
  if (!worth_retrying) return GiveUp(job);
  job->not_before = cluster_.network().Now() + kPauseBetweenAttempts;
  waiting_.push_back(job);
}

void Dispatcher::GiveUp(const JobPtr& job) {
  if (!job->last_failure) {
    job->last_failure = Error{Code::kUnavailable,
                              fmt::format("no server answered in {} ms", options_.timeout.count())};
  }
  if (fallback_ && job->is_send() && !IsRefusal(*job->last_failure)) return FallBack(job);
  Conclude(job, Fail(*job->last_failure));
}

void Dispatcher::FallBack(const JobPtr& job) {
  fallback_->Send(job, [this, job](Status taken) {
    job->sent = {.fell_back = true};
    if (!taken && job->last_failure) {
      taken.error().message.insert(0, job->last_failure->message + "; and ");
    }
    Conclude(job, taken);
  });
}

void Dispatcher::Conclude(const JobPtr& job, const Status& outcome) {
  Answer(job, outcome);
  if (job->first().ordering_key.empty()) return;

  const auto line = lines_.find(job->Line());
  std::deque<JobPtr>& behind = line->second;
  if (outcome && !behind.empty()) {
    const JobPtr next = std::move(behind.front());
    behind.pop_front();
    return Begin(next, cluster_.network().Now());
  }
  for (const JobPtr& held_up : behind) {
    Answer(held_up, Fail(Code::kUnavailable,
                         "not sent, since an earlier one with its ordering key failed: {}",
                         outcome.error().message));
  }
  lines_.erase(line);
}

void Dispatcher::Answer(const JobPtr& job, const Status& outcome) {
  Result<Sent> result = std::move(job->sent);
  if (!outcome) {
    result = Fail(outcome.error());
    if (job->may_be_stored) result.error().code = Code::kUnknownOutcome;
  }
  const auto report = [&](std::string_view what, const Error& error) {
    cluster_.reporter().Report(fmt::format("a send to '{}' {}", job->first().topic, what), error);
  };
  if (job->done) {
    const Status heard = Shielded("its callback", [&] {
      std::exchange(job->done, nullptr)(std::move(result));
      return Status();
    });
    if (!heard) report("ended", heard.error());
  } else if (!result) {
    report("failed", result.error());
  }
  intake_.OnFinished(job);
}

}  // namespace settle::client
