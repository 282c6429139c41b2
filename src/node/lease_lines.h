#pragma once

#include <functional>
#include <list>
#include <map>
#include <set>

#include "node/ledger.h"
#include "node/peer.h"

namespace settle::node {

// Receivers that are waiting for a message, in a line for each topic and group. A message goes to
// only one of them, so they are offered the chance in order, and not all woken.
class LeaseLines final : private Ledger::Observer {
 public:
  using LineId = std::pair<TopicId, GroupId>;

  enum class Answer : uint8_t { kTaken, kNotForMe, kNothingForAnyone };

  struct Waiter {
    const Peer* peer = nullptr;
    MonoTime deadline;
    std::function<Answer()> offer;  // It leaves the line by taking an offer,
    Task give_up;                   // or with this, or silently if its peer disconnects.
  };

  explicit LeaseLines(Ledger& ledger);

  void Join(LineId line, Waiter waiter);

  // There may be something new for this line. Commits need not be announced.
  void Offer(LineId line);

  void Disconnect(const Peer& peer);
  void Tick();

 private:
  void OnMessage(const wire::StoredMessage& stored) override;
  void OnChange(const broker::Change& change, Position position) override;
  void OfferOnCommit(TopicId topic);
  void OfferToEach(LineId first, LineId after);

  Ledger& ledger_;
  std::map<LineId, std::list<Waiter>> lines_;
  std::set<const Peer*> peers_;  // That have ever waited.
  std::set<std::pair<TopicId, Gate::Ticket>> offers_due_;
  MonoTime swept_at_;
};

}  // namespace settle::node
