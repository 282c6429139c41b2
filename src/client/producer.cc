#include "settle/producer.h"

#include <iterator>
#include <optional>
#include <utility>

#include "client/checks.h"
#include "client/cluster.h"
#include "client/dispatcher.h"
#include "client/intake.h"
#include "client/options.h"
#include "client/outcome.h"

namespace settle {
namespace {

using client::JobPtr;
using client::SendJob;

JobPtr MakeJob(SendJob::Kind kind, Message&& message) {
  auto job = std::make_shared<SendJob>();
  job->kind = kind;
  job->messages.push_back(std::move(message));
  return job;
}

wire::Heartbeat HeartbeatOf(const ProducerOptions& options) {
  wire::Heartbeat heartbeat{.client_id = client::NewClientId()};
  if (options.check) heartbeat.producer_groups.push_back(options.group);
  return heartbeat;
}

}  // namespace

// Its methods are for the program's threads.
class Producer::Parts {
 public:
  Parts(ProducerOptions options, std::span<const HostPort> name_servers, sdk::Security security)
      : options_(std::move(options)),
        reporter_(options_.on_error),
        cluster_(name_servers, std::move(security), options_.timeout, HeartbeatOf(options_),
                 reporter_),
        intake_(options_.max_pending_bytes, options_.timeout,
                [this] { cluster_.network().Post([this] { dispatcher_.TakeNewJobs(); }); }),
        dispatcher_(options_, cluster_, intake_) {
    if (options_.check) checks_.emplace(options_, cluster_);
    cluster_.Start(
        [this] {
          dispatcher_.Advance();
          if (checks_) checks_->Advance();
        },
        [this](sdk::Connection& broker, const wire::Frame& request) {
          if (checks_) checks_->OnRequest(broker, request);
        });
  }

  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  ~Parts() {
    intake_.Close();
    intake_.Flush();
    cluster_.Stop();
  }

  Status Submit(JobPtr job) {
    if (!job->is_send() && !checks_) {
      return Fail(Code::kInvalid, "a transactional send needs the options group and check");
    }
    if (!job->is_verdict()) SETTLE_TRY(Encode(*job, options_, ids_));
    return intake_.Admit(std::move(job), /*may_wait=*/!cluster_.network().IsThisThread());
  }

  Result<Sent> Await(const JobPtr& job) {
    SETTLE_TRY(CheckMayBlock());
    client::Outcome outcome;
    job->done = [&outcome](Result<Sent> result) { outcome.Set(std::move(result)); };
    SETTLE_TRY(Submit(job));
    return outcome.Wait();
  }

  Status Decide(const Prepared& prepared, SendJob::Kind verdict) {
    const JobPtr job = MakeJob(verdict, {.topic = prepared.topic});
    job->sent = prepared.sent;
    job->position = Position{prepared.position};
    job->bytes = sizeof *job;
    SETTLE_TRY(Await(job));
    return {};
  }

  Status Flush() {
    SETTLE_TRY(CheckMayBlock());
    intake_.Flush();
    return {};
  }

 private:
  Status CheckMayBlock() {
    if (!cluster_.network().IsThisThread()) return {};
    return Fail(Code::kInvalid, "a producer's callback cannot wait for that producer");
  }

  ProducerOptions options_;
  client::Reporter reporter_;
  client::MessageIds ids_;
  client::Cluster cluster_;
  client::Intake intake_;
  client::Dispatcher dispatcher_;
  std::optional<client::Checks> checks_;
};

Result<Producer> Producer::Start(ProducerOptions options) {
  SETTLE_ASSIGN(const auto name_servers, client::ParseNameServers(options.name_servers));
  SETTLE_TRY(client::CheckOptions(options));
  SETTLE_ASSIGN(sdk::Security security, sdk::Security::Of(options.credentials));
  return Producer(std::make_unique<Parts>(std::move(options), name_servers, std::move(security)));
}

Producer::Producer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Producer::Producer(Producer&&) noexcept = default;
Producer& Producer::operator=(Producer&&) noexcept = default;
Producer::~Producer() = default;

Result<Sent> Producer::Send(Message message) {
  return parts_->Await(MakeJob(SendJob::Kind::kPlain, std::move(message)));
}

Result<Sent> Producer::SendBatch(std::vector<Message> messages) {
  if (messages.empty()) return Fail(Code::kBadMessage, "the batch is empty");
  const auto job = std::make_shared<SendJob>();
  job->kind = SendJob::Kind::kBatch;
  job->messages.assign(std::move_iterator(messages.begin()), std::move_iterator(messages.end()));
  return parts_->Await(job);
}

Status Producer::SendAsync(Message message, Done done) {
  JobPtr job = MakeJob(SendJob::Kind::kPlain, std::move(message));
  job->done = std::move(done);
  return parts_->Submit(std::move(job));
}

Status Producer::SendOneWay(Message message) { return SendAsync(std::move(message), nullptr); }

Status Producer::Flush() { return parts_->Flush(); }

Result<Prepared> Producer::Prepare(Message message) {
  const JobPtr job = MakeJob(SendJob::Kind::kPrepare, std::move(message));
  SETTLE_ASSIGN(Sent sent, parts_->Await(job));
  return Prepared{std::move(sent), job->first().topic, Raw(job->position)};
}

Status Producer::Commit(const Prepared& prepared) {
  return parts_->Decide(prepared, SendJob::Kind::kCommit);
}

Status Producer::RollBack(const Prepared& prepared) {
  return parts_->Decide(prepared, SendJob::Kind::kRollBack);
}

}  // namespace settle
