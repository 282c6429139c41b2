#include "node/pulls.h"

#include "base/logging.h"

namespace settle::node {

using Outcome = Pulled::Outcome;

void Pulls::Pull(Peer& peer, PullRequest request, Done done) {
  const MonoTime deadline =
      ledger_.clock().Mono() + std::clamp(request.wait, 0ms, LongPolls::kLongestWait);
  Attempt(std::make_shared<Job>(Job{peer, std::move(request), deadline, std::move(done)}));
}

void Pulls::Attempt(const JobPtr& job) {
  const PullRequest& request = job->request;
  const QueueOffset begin = ledger_.state().QueueAt(request.queue).begin;
  const QueueOffset end = ledger_.CommittedEnd(request.queue);
  if (request.offset < begin || request.offset > end) {
    return Finish(*job, Outcome::kOffsetMoved, {.next = std::clamp(request.offset, begin, end)});
  }
  if (request.offset < end) return job->peer.TakeTurn([this, job] { Read(job); });
  if (ledger_.clock().Mono() >= job->deadline) {
    return Finish(*job, Outcome::kNothingNew, {.next = end});
  }
  job->has_waited = true;
  polls_.Wait(job->peer, request.queue, job->deadline, [this, job] { Attempt(job); });
}

void Pulls::Read(const JobPtr& job) {
  const PullRequest& request = job->request;
  store::QueueRead read{
      .range = {request.queue, request.offset, ledger_.CommittedEnd(request.queue)},
      .filter = request.filter,
      .max_messages = std::min(request.max_messages, kMostMessages),
      .max_bytes = std::min(request.max_bytes, kMostBytes),
      .store_host = request.store_host};
  ledger_.store().messages().Read(std::move(read), [this, job](Result<store::QueuePage> page) {
    OnPage(job, std::move(page));
    job->peer.EndTurn();
  });
}

void Pulls::OnPage(const JobPtr& job, Result<store::QueuePage> page) {
  if (!page) {
    LogError("{}", page.error().message);
    return job->done(Fail(page.error()));
  }
  if (page->count > 0) return Finish(*job, Outcome::kFound, std::move(*page));
  // A reader that was waiting need not hear of each message that it does not want.
  if (job->has_waited && ledger_.clock().Mono() < job->deadline) {
    job->request.offset = page->next;
    return Attempt(job);
  }
  Finish(*job, Outcome::kNoMatch, std::move(*page));
}

void Pulls::Finish(const Job& job, Outcome outcome, store::QueuePage page) {
  const QueueId queue = job.request.queue;
  job.done(Pulled{.outcome = outcome,
                  .page = std::move(page),
                  .begin = ledger_.state().QueueAt(queue).begin,
                  .end = ledger_.CommittedEnd(queue)});
}

}  // namespace settle::node
