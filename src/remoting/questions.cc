#include "remoting/questions.h"

namespace settle::remoting {

void Questions::Await(uint64_t connection, int32_t opaque, Done done) {
  open_[{connection, opaque}] = {clock_.Mono(), std::move(done)};
}

void Questions::OnAnswer(uint64_t connection, const wire::Frame& answer) {
  if (auto question = open_.extract({connection, answer.header.opaque})) {
    question.mapped().done(answer);
  }
}

void Questions::OnClosed(uint64_t connection) {
  auto next = open_.lower_bound({connection, 0});
  while (next != open_.end() && next->first.first == connection) {
    open_.extract(next++).mapped().done(Fail(Code::kUnavailable, "the client has disconnected"));
  }
}

void Questions::Sweep() {
  for (auto next = open_.begin(); next != open_.end();) {
    const auto question = next++;
    if (clock_.Mono() - question->second.asked_at < kPatience) continue;
    open_.extract(question).mapped().done(
        Fail(Code::kUnavailable, "the client did not answer within {} s", kPatience / 1s));
  }
}

}  // namespace settle::remoting
