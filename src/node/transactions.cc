#include "node/transactions.h"

#include "broker/caller.h"
#include "broker/row_keys.h"

namespace settle::node {

// Most verdicts need one row, which is still in memory. The rare ones fetch again.
struct Transactions::Ending {
  enum class Next : uint8_t { kFinish, kFetchParked, kCompare };

  broker::Verdict verdict;
  Done done;
  std::optional<broker::ParkedId> parked;
  Next next{};
};

void Transactions::End(broker::Verdict verdict, Done done) {
  Attempt(std::make_shared<Ending>(Ending{std::move(verdict), std::move(done)}));
}

void Transactions::Attempt(const EndingPtr& ending) {
  ending->next = Ending::Next::kFinish;
  std::vector keys = {broker::OpenTransactionKey(ending->verdict.half)};
  if (ending->parked) keys.push_back(broker::ParkedKey(*ending->parked));
  const auto decide = [ending = ending.get()](const auto& decision, auto& rows, auto& half) {
    return Decide(decision, *ending, rows, half);
  };
  const auto done = [this, ending](const Status& status) {
    if (ending->next == Ending::Next::kFetchParked) return Attempt(ending);
    if (ending->next == Ending::Next::kCompare) return CompareWithOutcome(ending);
    if (!status && status.error().code == Code::kBusy) {
      return ledger_.WhenRoom([this, ending] { Attempt(ending); });
    }
    ending->done(status);
  };
  fetcher_.Add({std::move(keys), ending->verdict.half, decide, done});
}

Status Transactions::Decide(const broker::Decision& decision, Ending& ending,
                            const store::Rows& rows, const Loaded& half) {
  const std::string* row = rows.Find(broker::OpenTransactionKey(ending.verdict.half));
  if (row == nullptr) {
    ending.next = Ending::Next::kCompare;
    return {};
  }
  SETTLE_TRY(half);
  SETTLE_ASSIGN(const auto open, broker::DecodeRow<broker::OpenTransaction>(*row));
  const auto* parked = std::get_if<broker::ParkedId>(&open);
  if (parked == nullptr) {
    return broker::EndTransaction(decision, ending.verdict, *half, open, nullptr);
  }
  if (std::exchange(ending.parked, *parked) != *parked) {
    ending.next = Ending::Next::kFetchParked;
    return {};
  }
  SETTLE_ASSIGN(const auto entry,
                broker::DecodeRow<broker::ParkedEntry>(*rows.Find(broker::ParkedKey(*parked))));
  return broker::EndTransaction(decision, ending.verdict, *half, open, &entry);
}

void Transactions::CompareWithOutcome(const EndingPtr& ending) {
  const std::string key = broker::OutcomeKey(ending->verdict.half);
  const auto compare = [this, ending, key](const broker::Decision& decision,
                                           const store::Rows& rows, const Loaded& half) -> Status {
    const broker::Verdict& verdict = ending->verdict;
    const std::string* row = rows.Find(key);
    // Once the half has been cleaned away, nothing says whose the transaction was.
    const bool may_know_any =
        verdict.by ||
        broker::Caller::Named(decision.state, verdict.user).May(broker::Right::Kind::kAdmin);
    if (row == nullptr || !(half || may_know_any)) {
      return Fail(Code::kNotFound, "there is no transaction at position {}", Raw(verdict.half));
    }
    if (half && !verdict.by) SETTLE_TRY(CheckVerdict(decision.state, verdict, half->message));
    SETTLE_ASSIGN(const bool committed, broker::DecodeRow<bool>(*row));
    if (committed == verdict.commit) return {};
    if (verdict.by) {
      return Fail(Code::kConflict, "transaction {} has been {} already", Raw(verdict.half),
                  committed ? "committed" : "rolled back");
    }
    const std::string text = fmt::format(
        "{} tried to {} the transaction at position {}, which was {}; that stands",
        verdict.user.empty() ? "a producer" : fmt::format("a producer of user '{}'", verdict.user),
        verdict.commit ? "commit" : "roll back", Raw(verdict.half),
        committed ? "committed" : "rolled back");
    conflicts_.Report(Conflicts::Kind::kContradictedTransaction, verdict.producer_group, text);
    return Fail(Code::kConflict, "{}", text);
  };
  fetcher_.Add({{key}, ending->verdict.half, compare, ending->done});
}

}  // namespace settle::node
