#include "outbox/relay.h"

#include "base/logging.h"

namespace settle::outbox {
namespace {

constexpr Duration kFirstBackOff = 50ms;
constexpr Duration kLongestBackOff = 2s;

broker::SourceConfig SourceOf(const Config& config) {
  return {config.name, config.adoption.has_value(),
          config.adoption ? config.adoption->callback : ""};
}

// A new connection may reach another server, or see another table.
bool EndsSession(const Error& error) {
  return error.code == sql::kLost || error.code == sql::kRefused || error.code == Code::kNoGroup;
}

}  // namespace

Relay::Relay(Loop& loop, node::Sources& sources, Config config)
    : config_(std::move(config)),
      node_(loop, sources, SourceOf(config_)),
      status_{.database = config_.database.ToString()} {
  sources.Report(config_.name, status_);
}

void Relay::Run(std::stop_token stop) {
  stop_ = std::move(stop);
  do {
    const Status outcome = RunSession();
    if (stop_.stop_requested()) return;
    Note(outcome, nullptr);
  } while (Sleep(back_off_));
}

Status Relay::RunSession() {
  SETTLE_TRY(node_.Open());
  SETTLE_ASSIGN(const Session session, Connect());
  Poller poller(*session.table, node_, config_.adoption.has_value(), status_.sent, [&] {
    Note({}, &poller);
    return !stop_.stop_requested();
  });
  while (true) {
    const Result<Duration> pause = poller.Poll();
    if (!pause && EndsSession(pause.error())) return Fail(pause.error());
    Note(pause ? poller.oddity() : Fail(pause.error()), &poller);
    if (pause) back_off_ = {};
    if (!Sleep(pause.value_or(back_off_))) return poller.Finish();
  }
}

// Only the relay that sent a row knows that it did. So after a restart of the database, one that
// has been standing by leaves time for the other to come back.
Result<Session> Relay::Connect() {
  constexpr int kStandingBy = 6;  // Fewer may be the work of our own last session.
  while (true) {
    {
      Result<Session> session = Session::Open(config_);
      if (!session && session.error().code == Code::kForbidden) ++refusals_;
      if (!session || std::exchange(refusals_, 0) < kStandingBy) return session;
    }
    if (!Sleep(3 * kLongestBackOff)) return Fail(Code::kUnavailable, "stopping");
  }
}

void Relay::Note(const Status& outcome, const Poller* poller) {
  const Instant now = Stopwatch::now();
  const std::string error = outcome ? "" : outcome.error().message;
  if (!outcome) back_off_ = std::clamp(2 * back_off_, kFirstBackOff, kLongestBackOff);

  // A trouble that lasts, or comes and goes, is logged again only after a while.
  const bool is_news = error != logged_error_ && (error.empty() || now - logged_at_ >= 10s);
  if (is_news || (!outcome && now - logged_at_ >= 10min)) {
    if (outcome) {
      LogInfo("outbox '{}' is working again", config_.name);
    } else {
      LogWarning("outbox '{}' ({}): {}; it keeps trying", config_.name, status_.database, error);
      logged_at_ = now;
    }
    logged_error_ = error;
  }

  const bool changed = error != status_.error || status_.connected != (poller != nullptr);
  if (!changed && now - reported_at_ < 1s) return;
  reported_at_ = now;
  status_.error = error;
  status_.connected = poller != nullptr;
  if (poller != nullptr) {
    status_.parked = poller->parked();
    oldest_ = poller->oldest();
  }
  status_.oldest_pending.reset();
  if (oldest_) status_.oldest_pending = std::max(0ms, SystemClock().Wall() - *oldest_);
  node_.Report(status_);
}

bool Relay::Sleep(Duration time) {
  std::unique_lock lock(mutex_);
  woken_.wait_for(lock, stop_, time, [] { return false; });
  return !stop_.stop_requested();
}

}  // namespace settle::outbox
