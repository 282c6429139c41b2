#include "migrate/skipping.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace settle::migrate {
namespace {

// Requires: the stream fills a queue.
std::string BrokerOf(const Stream& stream) {
  return stream.name.substr(0, stream.name.rfind('/' + stream.topic + '/'));
}

bool IsOrphaned(const Source& source, const Stream& stream) {
  return !stream.topic.empty() &&
         std::ranges::find(source, BrokerOf(stream), &SourceBroker::name) == source.end();
}

std::string ListReadersOf(const Source& source, std::string_view topic) {
  Names groups;
  for (const SourceBroker& broker : source) {
    for (const GroupOnTopic& reading : std::views::keys(broker.progress.offsets)) {
      if (reading.topic == topic && broker.groups.contains(reading.group)) {
        groups.insert(fmt::format("{}", Quoted(reading.group)));
      }
    }
  }
  return groups.empty() ? "" : fmt::format(" (such as {})", fmt::join(groups, ", "));
}

}  // namespace

Status CheckNothingHalfCopied(const Source& source, const Target& target, const Names& skipped) {
  for (const Stream& stream : std::views::values(target.streams)) {
    if (stream.topic.empty()) continue;
    if (target.phase != Phase::kFinished && skipped.contains(stream.topic)) {
      return Fail(Code::kInvalid,
                  "the copy of topic {} has begun: to --skip it, first delete it in Settle",
                  Quoted(stream.topic));
    }
    if (IsOrphaned(source, stream) && !skipped.contains(BrokerOf(stream))) {
      return Fail(Code::kUnavailable,
                  "the name server no longer knows broker {}; if it is gone for good, --skip it",
                  Quoted(BrokerOf(stream)));
    }
  }
  return {};
}

Names DescribeSkipped(const Names& skipped, SkipMatches matches, const Target& target) {
  for (const Stream& stream : std::views::values(target.streams)) {
    if (!stream.topic.empty()) matches[BrokerOf(stream)].insert("broker");
  }
  Names sentences;
  for (const std::string& name : skipped) {
    const Names& kinds = matches[name];
    if (kinds.empty()) {
      sentences.insert(fmt::format(
          "--skip {} matches no broker, topic or group, so it counts only as a message's id.",
          Quoted(name)));
    } else {
      sentences.insert(fmt::format("--skip {} leaves behind the {} of that name.", Quoted(name),
                                   fmt::join(kinds, " and the ")));
    }
  }
  return sentences;
}

Names DescribeOrphanedQueues(const Source& source, const Target& target) {
  std::map<std::string_view, std::set<int32_t>> by_topic;
  for (const Stream& stream : std::views::values(target.streams)) {
    if (IsOrphaned(source, stream)) by_topic[stream.topic].insert(stream.queue);
  }
  Names sentences;
  for (const auto& [topic, queues] : by_topic) {
    sentences.insert(fmt::format(
        "Topic {} has no group's offsets in the queues of a skipped broker: {}. Before its "
        "groups{} start, place each with `settle group seek`, or it may miss or repeat messages.",
        Quoted(topic), fmt::join(queues, ", "), ListReadersOf(source, topic)));
  }
  return sentences;
}

}  // namespace settle::migrate
