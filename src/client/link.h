#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/address.h"
#include "client/network.h"
#include "client/reporter.h"
#include "sdk/connection.h"

namespace settle::client {

// Whether the same request would be refused again, until a person changes something.
bool IsRefusal(const Error& error);

// Keeps a connection to one server. It counts as open only once the server has answered a greeting,
// so a server that hangs costs one timeout, and is then known to be away.
class Link : public std::enable_shared_from_this<Link> {
 public:
  // What all the links to one kind of server share. It must outlive them.
  struct Setting {
    Network& network;
    Reporter& reporter;
    // Is made on each new connection, and now and then to keep it alive.
    std::function<void(sdk::Connection&, std::function<void(const Status&)>)> greet;
    sdk::Connection::Listener on_request;
    Task on_change;  // An attempt to open has ended, either way.
  };

  Link(const Setting& setting, HostPort server) : setting_(setting), server_(std::move(server)) {}
  ~Link() { Close(); }

  // Dials, greets or hangs up, if one is due.
  void Advance();
  void Close();

  // A link is in one of three states: open, away, or opening with no failure to go by.
  [[nodiscard]] sdk::Connection* connection() const {
    return greeted_ && connection_->open() ? connection_.get() : nullptr;
  }
  // Why it is away: kUnavailable, unless the greeting was refused.
  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }
  [[nodiscard]] bool opening() const { return connection() == nullptr && !failure_; }

 private:
  void OnDialled(Result<std::shared_ptr<sdk::Connection>> connection);
  void Greet();
  void OnGreeted(const Status& status);
  void GiveUp(Error why);

  const Setting& setting_;
  HostPort server_;
  std::shared_ptr<sdk::Connection> connection_;
  bool greeted_ = false;
  bool waiting_ = false;  // For a dial or a greeting to end.
  std::optional<Error> failure_;
  MonoTime due_;  // Of the next dial or greeting.
  Duration pause_{};
};

}  // namespace settle::client
