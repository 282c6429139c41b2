#include "client/link.h"

#include <algorithm>
#include <utility>

#include "client/lifetime.h"

namespace settle::client {
namespace {

// Brokers forget a client after two minutes of silence.
constexpr Duration kGreetingPeriod = 20s;
constexpr Duration kShortestRedial = 50ms;
constexpr Duration kLongestRedial = 1s;

}  // namespace

bool IsRefusal(const Error& error) {
  return error.code != Code::kUnavailable && error.code != Code::kUnknownOutcome &&
         error.code != Code::kIo && error.code != Code::kCorrupt;
}

void Link::Advance() {
  if (greeted_ && connection_->has_timed_out()) {
    return GiveUp({Code::kUnavailable, "it stopped answering"});
  }
  if (waiting_) return;
  if (greeted_ && !connection_->open()) {
    Close();
    due_ = {};
  }
  if (setting_.network.Now() < due_) return;
  if (greeted_) return Greet();
  waiting_ = true;
  setting_.network.Dial(server_, WhileAlive(this, &Link::OnDialled));
}

void Link::Close() {
  greeted_ = false;
  if (connection_) std::exchange(connection_, nullptr)->Close({Code::kUnavailable, "we hung up"});
}

void Link::OnDialled(Result<std::shared_ptr<sdk::Connection>> connection) {
  waiting_ = false;
  if (!connection) return GiveUp(std::move(connection.error()));
  connection_ = std::move(*connection);
  connection_->UseBinaryHeaders();
  connection_->Listen(setting_.on_request);
  Greet();
}

void Link::Greet() {
  waiting_ = true;
  setting_.greet(*connection_, WhileAlive(this, &Link::OnGreeted));
}

void Link::OnGreeted(const Status& status) {
  waiting_ = false;
  if (!connection_) return;
  if (!status) return GiveUp(status.error());
  due_ = setting_.network.Now() + kGreetingPeriod;
  if (std::exchange(greeted_, true)) return;
  failure_.reset();
  pause_ = {};
  setting_.on_change();
}

void Link::GiveUp(Error why) {
  Close();
  if (!IsRefusal(why)) why.code = Code::kUnavailable;
  const std::string doing = fmt::format("cannot use {}", server_.ToString());
  if (!failure_) setting_.reporter.Report(doing, why);
  failure_ = Error{why.code, fmt::format("{}: {}", doing, why.message)};
  pause_ = std::clamp(2 * pause_, kShortestRedial, kLongestRedial);
  due_ = setting_.network.Now() + pause_;
  setting_.on_change();
}

}  // namespace settle::client
