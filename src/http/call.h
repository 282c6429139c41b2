#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "broker/caller.h"
#include "http/connection.h"
#include "http/fields.h"
#include "http/json.h"
#include "http/target.h"

namespace settle::http {

// Answers one request, once. A copy keeps the connection alive, for a reply that comes later.
// Replies wait at the gate.
class Responder {
 public:
  explicit Responder(Connection& connection) : connection_(connection.shared()) {}

  void Reply(const json::object& body, int status = 200) const {
    Send({.status = status, .body = ToText(body)});
  }
  // kUnavailable shows no state, and the gate may be shut for the same reason.
  void Refuse(const Error& error) const {
    Send(ToResponse({error}),
         error.code == Code::kUnavailable ? Timing::kAtOnce : Timing::kOnCommit);
  }

  void Send(const Response& response, Timing timing = Timing::kOnCommit) const {
    connection_->Send(timing, response);
  }

  [[nodiscard]] Responder Defer() const { return *this; }

  // A `done` for the node, which refuses a failure, and replies to a value with show(value).
  template <typename Show>
  [[nodiscard]] auto DeferWith(Show show) const {
    return [later = Defer(), show = std::move(show)](const auto& result) mutable {
      result ? later.Reply(show(*result)) : later.Refuse(result.error());
    };
  }

  // The same for a Status. Success is {}.
  [[nodiscard]] std::function<void(const Status&)> DeferFinish() const;

  [[nodiscard]] Connection& connection() const { return *connection_; }
  [[nodiscard]] node::Node& node() const { return connection_->service().node; }

 private:
  std::shared_ptr<Connection> connection_;
};

// One request, valid while its handler runs.
class Call : public Responder {
 public:
  Call(Connection& connection, const Request& whole, const Target& target, std::string_view pattern,
       Fields given, const broker::Caller& who)
      : Responder(connection),
        request(whole),
        fields(std::move(given)),
        caller(who),
        target_(target),
        pattern_(pattern) {}

  // The segment of the path that the route has as {name}.
  [[nodiscard]] std::string_view Part(std::string_view name) const;

  const Request& request;
  Fields fields;
  broker::Caller caller;

 private:
  const Target& target_;
  std::string_view pattern_;
};

// A handler replies, defers, or returns the failure to reply with. After kBusy it has done nothing
// that cannot be done twice, and is called again when the disk has room.
using Handler = Status (*)(Call& call);

}  // namespace settle::http
