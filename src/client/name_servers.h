#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "client/link.h"
#include "sdk/route.h"

namespace settle::client {

// Puts each question to one name server after another, until one knows the answer.
class NameServers {
 public:
  // Called on a later turn. Fails with kUnavailable if no name server answered.
  using Done = std::function<void(const Result<sdk::Route>&)>;

  NameServers(Network& network, Reporter& reporter, std::span<const HostPort> servers);

  void FindRoute(std::string topic, Done done);
  void FindBrokers(Done done);

  void Advance();
  void Close();

 private:
  struct Question {
    std::function<void(sdk::Connection&, Done)> put;
    Done done;
    std::set<const Link*> asked;
    std::optional<Error> best_failure;
  };

  void Ask(const std::shared_ptr<Question>& question);
  void AskWaiting();

  Link::Setting setting_;
  std::vector<std::shared_ptr<Link>> links_;
  std::vector<std::shared_ptr<Question>> waiting_;  // For a link that is opening.
};

}  // namespace settle::client
