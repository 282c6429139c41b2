#include "outbox/node_link.h"

namespace settle::outbox {

Status NodeLink::Open() {
  if (id_) return {};
  Answer<Result<broker::SourceId>> answer(mailbox_);
  Post([&sources = sources_, config = config_, give = answer.Giver()] {
    sources.Open(config, give);
  });
  SETTLE_ASSIGN(id_, answer.Await());
  return {};
}

Answer<NodeLink::Fates> NodeLink::Relay(std::vector<broker::SourceRow> rows) {
  Answer<Fates> answer(mailbox_);
  Post([&sources = sources_, id = *id_, rows = std::move(rows), give = answer.Giver()]() mutable {
    sources.Relay(id, std::move(rows), give);
  });
  return answer;
}

Result<NodeLink::WriteBacks> NodeLink::ListWriteBacks() {
  Answer<Result<WriteBacks>> answer(mailbox_);
  Post([&sources = sources_, id = *id_, give = answer.Giver()] {
    sources.ListWriteBacks(id, give);
  });
  return answer.Await();
}

Status NodeLink::Confirm(WriteBacks applied) {
  Answer<Status> answer(mailbox_);
  Post([&sources = sources_, id = *id_, applied = std::move(applied),
        give = answer.Giver()]() mutable {
    sources.Confirm(id, std::move(applied), [give] { give({}); });
  });
  return answer.Await();
}

void NodeLink::Settle() {
  Post([&sources = sources_, id = *id_] { sources.Settle(id); });
}

void NodeLink::Report(node::SourceStatus status) {
  Post([&sources = sources_, name = config_.name, status = std::move(status)] {
    sources.Report(name, status);
  });
}

void NodeLink::Cut() {
  const std::lock_guard lock(mailbox_->mutex);
  mailbox_->cut = true;
  mailbox_->changed.notify_all();
}

void NodeLink::Post(Task task) {
  const std::lock_guard lock(mailbox_->mutex);
  if (!mailbox_->cut) loop_.Post(std::move(task));
}

}  // namespace settle::outbox
