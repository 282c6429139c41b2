#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "cluster/member.h"
#include "http/response.h"
#include "net/stream.h"

namespace settle::http {

// A connection to a member that does not lead, until its first request line has come. Probes and
// scrapes are about this member, so it answers those. For any other, the connection goes to
// `pass_on`; or if that is null, is told why there is no one to serve it.
class Anteroom final : public net::Stream {
 public:
  Anteroom(net::StreamPool& pool, std::unique_ptr<net::Socket> socket,
           const cluster::Member& member, const Clock& clock, net::Accept pass_on)
      : Stream(pool, std::move(socket)),
        member_(member),
        clock_(clock),
        pass_on_(std::move(pass_on)) {}

 private:
  Progress Consume(std::string_view input) override;
  void OnClosed(const Error& /*why*/) override {}

  [[nodiscard]] std::optional<Response> Answer(std::string_view path) const;

  const cluster::Member& member_;
  const Clock& clock_;
  net::Accept pass_on_;
};

}  // namespace settle::http
