#include "migrate/link.h"

#include <optional>
#include <utility>

namespace settle::migrate {

Link::Link(sdk::Security security) : dialer_(loop_, clock_, 30s, std::move(security)) {}

Status Link::Await() {
  RunUntilAtMost(0);
  return std::exchange(status_, {});
}

sdk::Connection* Link::Prepare(const HostPort& server) {
  constexpr size_t kMostUnanswered = 256;
  if (unanswered_ >= kMostUnanswered) RunUntilAtMost(kMostUnanswered / 2);
  if (!status_) return nullptr;
  ++unanswered_;
  std::shared_ptr<sdk::Connection>& connection = connections_[server.ToString()];
  if (connection != nullptr && connection->open() && !connection->has_timed_out()) {
    return connection.get();
  }
  if (connection != nullptr) connection->Close({Code::kIo, "it has stopped answering"});
  Result<std::shared_ptr<sdk::Connection>> dialled = Dial(server);
  if (!dialled) Finish(server, Fail(dialled.error()));
  connection = std::move(dialled).value_or(nullptr);
  return connection.get();
}

Result<std::shared_ptr<sdk::Connection>> Link::Dial(const HostPort& server) {
  SETTLE_ASSIGN(const Address address, Resolve(server));
  std::optional<Result<std::shared_ptr<sdk::Connection>>> dialled;
  dialer_.Dial(
      address,
      [&](auto connection) {
        dialled = std::move(connection);
        loop_.Stop();
      },
      server.host);
  while (!dialled) loop_.Run();
  return std::move(*dialled);
}

void Link::Finish(const HostPort& server, const Status& outcome) {
  if (!outcome && status_) {
    status_ = Fail(outcome.error().code, "RocketMQ at {}: {}", server.ToString(),
                   outcome.error().message);
  }
  if (--unanswered_ <= stop_at_) loop_.Stop();
}

void Link::RunUntilAtMost(size_t unanswered) {
  stop_at_ = unanswered;
  while (unanswered_ > unanswered) loop_.Run();
}

}  // namespace settle::migrate
