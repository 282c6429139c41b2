#include "migrate/migration.h"

#include <boost/json/array.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <thread>

#include "base/archive.h"
#include "base/counted.h"
#include "base/text.h"
#include "migrate/carrying.h"
#include "migrate/catalog.h"
#include "migrate/skipping.h"
#include "migrate/survey.h"
#include "migrate/tally.h"

namespace settle::migrate {
namespace {

constexpr Duration kLeastPause = 1s;

using Tally = std::optional<boost::json::object>;  // None if there is more to do.

bool MayPass(const Error& error) {
  return error.code == Code::kUnavailable || error.code == Code::kUnknownOutcome ||
         error.code == Code::kIo || error.code == Code::kNoSpace || error.code == Code::kNoTopic;
}

int64_t CountOf(const Waiting& waiting) {
  int64_t count = 0;
  for (const WaitingLine& line : std::views::values(waiting.lines))
    count += std::ssize(line.waiters);
  return count;
}

// Works in rounds. Each starts from what Settle and RocketMQ say, so any can be given up halfway.
class Migration {
 public:
  Migration(const Request& request, api_client::Client& settle, sdk::Security security)
      : request_(request), settle_(settle), link_(std::move(security)) {}

  Result<boost::json::object> Run() {
    for (;; std::this_thread::sleep_for(pause_)) {
      pause_ = kLeastPause;
      Result<Tally> tally = Round();
      if (tally && *tally) return std::move(**tally);
      if (!tally) {
        if (!started_ || !MayPass(tally.error())) return Fail(tally.error());
        request_.show_status(fmt::format("Trying again: {}", tally.error().message));
        holds_ = {tally.error().message};
        posted_topics_.clear();
      }
      if (holds_.empty() || !held_since_) held_since_ = clock_.Mono();
      if (request_.goal != Goal::kFollow && clock_.Mono() - *held_since_ > request_.patience) {
        return Fail(Code::kConflict, "not finished, since {}", fmt::join(holds_, "; "));
      }
    }
  }

 private:
  Result<Tally> Round() {
    const MonoTime began = clock_.Mono();
    SETTLE_ASSIGN(target_, Target::Load(settle_));
    SkipMatches matches;
    SETTLE_ASSIGN(Source source, Survey(link_, request_.name_servers, request_.skipped, matches));
    earlier_ = std::exchange(source_, std::move(source));
    const MonoTime surveyed = clock_.Mono();
    // Asking must not take more than half of RocketMQ's time.
    pause_ = std::max(kLeastPause, surveyed - began);
    SETTLE_TRY(CheckNothingHalfCopied(source_, target_, request_.skipped));
    if (!std::exchange(started_, true)) Introduce(matches);
    if (target_.phase != Phase::kCopying) return Conclude();

    SETTLE_ASSIGN(const bool any_sent, CatchUp());
    const uint64_t activity = ActivityOf(source_);
    if (std::exchange(activity_, activity) != activity || any_sent) active_at_ = surveyed;
    holds_.clear();
    if (request_.goal == Goal::kCatchUp) {
      SETTLE_ASSIGN(target_, Target::Load(settle_));
      return Report("copying");
    }
    if (request_.goal == Goal::kFollow) {
      request_.show_status(
          fmt::format("Caught up, at {}, and following.", Counted(CountCopied(), "message")));
    } else {
      SETTLE_TRY(CutIfQuiet(began));
    }
    return std::nullopt;
  }

  void Introduce(const SkipMatches& matches) {
    for (const SourceBroker& broker : source_) {
      Note(fmt::format(
          "Broker {} at {}: {} and {}.", broker.name, broker.address.ToString(),
          Counted(std::ranges::count(std::views::values(broker.topics), true, &SourceTopic::copied),
                  "topic"),
          Counted(broker.groups.size(), "group")));
    }
    for (const std::string& each : DescribeSkipped(request_.skipped, matches, target_)) Note(each);
    for (const std::string& hiding : FindHidingSettings(source_))
      Note("Before the cut-over: " + hiding + ".");
  }

  // Gives whether a producer had sent any of what it copied.
  Result<bool> CatchUp() {
    SETTLE_TRY(UpdateTopics());
    Shipper shipper(settle_, request_.skipped);
    const auto show = [this, began = clock_.Mono(), before = std::optional<int64_t>()](
                          int64_t done, int64_t total) mutable {
      if (!before) before = done;
      const int64_t rate =
          1000 * (done - *before) / std::max<int64_t>((clock_.Mono() - began).count(), 1);
      request_.show_status(fmt::format("Copied {} of {} messages ({}%), {} a second.", done, total,
                                       100 * done / total, rate));
      if (holds_.empty() || request_.goal != Goal::kFinish) held_since_.reset();
    };
    SETTLE_ASSIGN(const Copied copied,
                  CopyQueues(link_, shipper, PairQueues(source_, target_), show));
    if (copied.late > 1min) {
      Note(
          "Settle has later messages than some of these, which therefore get later store times. "
          "The property ORIGIN_STORE_TIME has RocketMQ's.");
    }
    return copied.any_sent;
  }

  Status UpdateTopics() {
    // Nothing is known to be as it was at the start, or after a failure.
    if (posted_topics_.empty()) SETTLE_TRY(CheckSameQueues(link_, PairQueues(source_, target_)));
    SETTLE_ASSIGN(const std::vector<wire::ImportedTopic> topics, PlanTopics(source_, target_));
    if (std::string plan = Encode(topics); plan != posted_topics_) {
      SETTLE_TRY(PostTopics(settle_, topics));
      SETTLE_ASSIGN(target_, Target::Load(settle_));
      posted_topics_ = std::move(plan);
    }
    for (const wire::ImportedTopic& topic : topics) {
      if (topic.writable && topic.readable) continue;
      Note(fmt::format("Topic '{}' is not {} in RocketMQ, and so will not be in Settle.",
                       topic.name, topic.writable ? "readable" : "writable"));
    }
    return {};
  }

  Status CutIfQuiet(MonoTime survey_began) {
    SETTLE_ASSIGN(holds_, FindClients(link_, source_, request_.ignored_producers));
    // A client that was there at the last look may have left only now.
    if (std::exchange(had_clients_, !holds_.empty()) || had_clients_) active_at_ = clock_.Mono();
    const Duration quiet_time = QuietTimeOf(source_);
    bool quiet = survey_began - active_at_ >= quiet_time;
    holds_.merge(FindHidingSettings(source_));
    Cut cut;
    for (const SourceBroker& broker : source_) {
      const auto earlier = std::ranges::find(earlier_, broker.name, &SourceBroker::name);
      quiet = quiet && earlier != earlier_.end();
      if (!quiet) break;
      SETTLE_ASSIGN(cut.emplace_back(), MakeCut(broker, earlier->progress, holds_));
    }
    if (!quiet && holds_.empty()) {
      holds_.insert(fmt::format("RocketMQ has yet to go {} s with no client, message or commit",
                                quiet_time / 1s));
    }
    if (!holds_.empty()) {
      request_.show_status(fmt::format("Waiting: {}.", fmt::join(holds_, "; ")));
      return {};
    }
    SETTLE_TRY(CheckSameQueues(link_, PairQueues(source_, target_)));
    SETTLE_TRY(PostGroups(settle_, PlanGroups(source_, target_)));
    SETTLE_TRY(Post(settle_, wire::CutImport{CountCopied(), Encode(cut)}));
    pause_ = 0ms;
    return {};
  }

  Result<Tally> Conclude() {
    const std::optional<Cut> cut = Decode<Cut>(target_.note);
    if (!cut) return Fail(Code::kInvalid, "Settle's import was cut over by another release");
    const bool finishing = target_.phase == Phase::kCut;
    request_.show_status(finishing ? "Carrying what waits." : "Looking for late messages.");
    const std::vector<Pairing> pairings = PairQueues(source_, target_);
    SETTLE_TRY(CheckSameQueues(link_, pairings));
    SETTLE_ASSIGN(Waiting waiting, FindWaiting(link_, source_, target_, *cut));
    SETTLE_TRY(DropArrived(link_, pairings, waiting));
    SETTLE_ASSIGN(const Waiting late, FindLate(link_, pairings, target_, waiting));
    if (waiting.homeless > 0) {
      Note(fmt::format("Left behind: {} waiting for topics that are skipped or deleted.",
                       Counted(waiting.homeless, "message")));
    }
    if (waiting.partly_expired && CountOf(late) > 0) {
      Note(
          "RocketMQ has deleted some of what waited, so some late messages may be in Settle "
          "already.");
    }

    Shipper shipper(settle_, request_.skipped);
    if (finishing) SETTLE_TRY(Carry(link_, target_, waiting, shipper));
    if (finishing || request_.carry_late) {
      SETTLE_TRY(Carry(link_, target_, late, shipper));
    } else if (CountOf(late) > 0) {
      return Fail(Code::kConflict,
                  "RocketMQ has had {} since the cut-over, the first in {}: stop their producers, "
                  "and run this with --carry-late",
                  Counted(CountOf(late), "message"), late.lines.begin()->second.queue.Name());
    }
    if (finishing) SETTLE_TRY(Post(settle_, wire::FinishImport{}));
    if (late.homeless > 0) {
      return Fail(Code::kConflict,
                  "Settle is open, but RocketMQ has {} in topics or queues made since the "
                  "cut-over, which are not copied",
                  Counted(late.homeless, "message"));
    }
    boost::json::object tally = Report("finished");
    TallyWaiting(waiting, target_, tally);
    tally["late"] = CountOf(late);
    return tally;
  }

  boost::json::object Report(std::string_view phase) {
    boost::json::object tally = TallyQueues(PairQueues(source_, target_));
    tally["phase"] = phase;
    const Names warnings = target_.phase == Phase::kFinished ? Names() : Warnings();
    tally["warnings"] = boost::json::array(warnings.begin(), warnings.end());
    return tally;
  }

  // What to see to before clients start.
  [[nodiscard]] Names Warnings() const {
    Names warnings = DescribeOrphanedQueues(source_, target_);
    for (const Stream& stream : std::views::values(target_.streams)) {
      if (stream.messages == 0 || !stream.topic.starts_with(kDeadLetterPrefix)) continue;
      warnings.insert(
          "Every dead letter is parked, even one that was already resent or handled in RocketMQ. "
          "Discard those before a bulk retry, or they are done twice.");
    }
    return warnings;
  }

  [[nodiscard]] uint64_t CountCopied() const {
    uint64_t count = 0;
    for (const Stream& stream : std::views::values(target_.streams)) count += stream.messages;
    return count;
  }

  void Note(const std::string& text) {
    if (noted_.insert(text).second) request_.show_note(text);
  }

  const Request& request_;
  api_client::Client& settle_;
  SystemClock clock_;
  Link link_;
  Target target_;
  Source source_;
  Source earlier_;
  bool started_ = false;  // Until both have answered, a failure is likely a mistake in the command.
  std::string posted_topics_;
  std::optional<uint64_t> activity_;
  MonoTime active_at_;
  bool had_clients_ = true;
  Names holds_;  // Why the last round did not reach the goal.
  std::optional<MonoTime> held_since_;
  Duration pause_{};
  Names noted_;
};

}  // namespace

Result<boost::json::object> Migrate(const Request& request, api_client::Client& settle) {
  SETTLE_ASSIGN(sdk::Security security, sdk::Security::Of(request.credentials));
  return Migration(request, settle, std::move(security)).Run();
}

Status Forget(api_client::Client& settle) {
  SETTLE_TRY(Post(settle, wire::ForgetImport{}));
  return {};
}

}  // namespace settle::migrate
