#include "migrate/tally.h"

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/hash_map.h"

namespace settle::migrate {
namespace {

struct Counts {
  int64_t queues = 0;
  int64_t in_rocketmq = 0;  // Up to where the copy ends.
  int64_t copied = 0;
  int64_t missed = 0;  // RocketMQ deleted them before they were copied, or they were skipped.

  void Add(const Pairing& pairing) {
    const Stream& stream = *pairing.stream;
    ++queues;
    in_rocketmq += std::max<int64_t>(stream.next - pairing.extent.first, 0);
    copied += static_cast<int64_t>(stream.messages);
    missed += stream.next - stream.first - static_cast<int64_t>(stream.messages);
  }

  [[nodiscard]] boost::json::object ToJson() const {
    return {
        {"queues", queues}, {"in_rocketmq", in_rocketmq}, {"copied", copied}, {"missed", missed}};
  }
};

}  // namespace

boost::json::object TallyQueues(const std::vector<Pairing>& pairings) {
  std::map<std::string_view, Counts> by_topic;
  Counts all;
  for (const Pairing& pairing : pairings) {
    if (pairing.stream == nullptr) continue;
    by_topic[pairing.queue.topic].Add(pairing);
    all.Add(pairing);
  }
  boost::json::array rows;
  for (const auto& [topic, counts] : by_topic) {
    if (counts.copied + counts.missed == 0) continue;
    boost::json::object row = counts.ToJson();
    row["topic"] = topic;
    rows.push_back(std::move(row));
  }
  boost::json::object tally = all.ToJson();
  tally["topics"] = std::move(rows);
  return tally;
}

void TallyWaiting(const Waiting& waiting, const Target& target, boost::json::object& into) {
  constexpr std::array kKinds = {
      "", "", "delayed", "pop_retry", "open_transaction", "undecided_transaction"};
  std::map<wire::Arrival, std::pair<int64_t, int64_t>> counts;
  for (const auto& [name, line] : waiting.lines) {
    if (line.waiters.empty()) continue;
    auto& [found, carried] = counts[line.waiters.front().arrival];
    found += std::ssize(line.waiters);
    if (const Stream* stream = FindIn(target.streams, name)) {
      carried += static_cast<int64_t>(stream->messages);
    }
  }
  boost::json::array rows;
  for (const auto& [arrival, count] : counts) {
    rows.push_back(boost::json::object{{"kind", kKinds.at(Raw(arrival))},
                                       {"in_rocketmq", count.first},
                                       {"carried", count.second}});
  }
  into["waiting"] = std::move(rows);
}

}  // namespace settle::migrate
