#include "client/fallback.h"

#include <utility>

#include "client/reporter.h"

namespace settle::client {

Fallback::Fallback(Network& network, Take take)
    : take_(std::move(take)), lines_(1 << 20), thread_(network.loop(), "settle-fallback", 1) {}

bool Fallback::HasLineOf(const SendJob& job) const {
  return !job.first().ordering_key.empty() && lines_[BucketOf(job)];
}

void Fallback::Send(const JobPtr& job, std::function<void(const Status&)> done) {
  if (!job->first().ordering_key.empty()) lines_[BucketOf(*job)] = true;
  RunThen(thread_, [this, job] { return TakeAll(*job); }, std::move(done));
}

size_t Fallback::BucketOf(const SendJob& job) const {
  return std::hash<std::string>()(job.Line()) % lines_.size();
}

Status Fallback::TakeAll(const SendJob& job) const {
  for (const Message& message : job.messages) {
    const Status taken = Shielded("it", [&] { return take_(message); });
    if (taken) continue;
    const Code code = taken.error().code;
    const bool unknown =
        &message != &job.first() || code == Code::kUnknownOutcome || code == Code::kIo;
    return Fail(unknown ? Code::kUnknownOutcome : Code::kUnavailable, "the fallback failed: {}",
                taken.error().message);
  }
  return {};
}

}  // namespace settle::client
