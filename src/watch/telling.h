#pragma once

#include <boost/json/object.hpp>

#include "node/ledger.h"
#include "watch/alarms.h"

namespace settle::watch {

std::string_view SeverityOf(const Alarm& alarm);

// As the HTTP API and the topic of alarms give it.
boost::json::object AlarmJson(const Alarm& alarm);

// Sends the topic of alarms, if it exists, a message for each that has been raised, changed its
// severity or cleared since the topic was last told. A full disk does not stop it: these few small
// messages come out of the reserve.
class Teller {
 public:
  // An alarm that stays raised is told again, no sooner than this, if it blames another group or
  // more entries have been parked.
  static constexpr Duration kRetellAfter = 3min;

  Teller(node::Ledger& ledger, const Alarms& alarms);

  // Call it at each review.
  void CountParked();

  // What cannot be sent now is left for the next call.
  void Tell();

 private:
  Status TellWhatIsNew(const broker::Decision& decision);
  [[nodiscard]] bool IsNews(const std::string& id, const Alarm& alarm, const Alarm& told) const;

  node::Ledger& ledger_;
  const Alarms& alarms_;
  std::map<std::string, MonoTime> told_at_;  // By id, of those that this process has told.
  uint64_t parked_;
  bool has_untold_parked_ = false;
};

}  // namespace settle::watch
