#include "node/send_backs.h"

#include "broker/row_keys.h"
#include "node/fetching.h"

namespace settle::node {

void SendBack(Ledger& ledger, Offsets& offsets, GroupId group, Position message,
              const broker::SendBackRequest& request, std::function<void(Status)> done) {
  const std::string key = broker::SentBackKey(message, group);
  Inputs inputs{.keys = {key}, .message = message};
  DecideWith(ledger, std::move(inputs), std::move(done),
             [&offsets, group, request, key](const broker::Decision& decision, const Fetched& got) {
               // A rewind that is still gathering makes this a new failure, not a repeat.
               offsets.Flush(decision);
               return broker::SendBack(decision, decision.state.groups.At(group), request,
                                       got.message, got.rows.Find(key));
             });
}

}  // namespace settle::node
