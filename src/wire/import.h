#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/ids.h"
#include "base/time.h"
#include "wire/limits.h"

// What `settle migrate` posts to a server: one ImportStep, encoded by base/archive.h.
//
// A **stream** is something that the sender reads in order, such as a queue of the source. The
// server keeps how far each has got, atomically with its messages. So the sender keeps nothing, and
// no step can be applied twice.
namespace settle::wire {

constexpr std::string_view kImportPath = "/v1/import";
constexpr size_t kMaxImportStepBytes = kMaxBodyBytes + 64 * kKiB;
constexpr size_t kMaxImportItems = 2048;  // Of topics, groups or messages in one step.

struct ImportedQueue {
  std::string stream;
  QueueOffset first = 0;  // Messages keep their offsets, so a queue may start past 0.
};

struct ImportedTopic {
  std::string name;
  std::vector<ImportedQueue> queues;  // By number.
  int32_t read_queues = 0;
  int32_t write_queues = 0;
  bool readable = true;
  bool writable = true;
  std::map<std::string, std::string> attributes;
};

// Makes or alters topics, which stay closed to clients until FinishImport.
struct ImportTopics {
  std::vector<ImportedTopic> topics;
};

// What is to become of a message.
enum class Arrival : uint8_t {
  kQueued,       // It takes its offset in its queue. An empty body stands in for one that is gone.
  kDeadLetter,   // The same, and it is parked.
  kDelayed,      // It enters its queue when it is due.
  kRedelivery,   // `group`, which reads by lease, is offered it again.
  kTransaction,  // Its producers are asked how it ended.
  kUndecided,    // The source gave up asking, so it is parked.
};

struct ImportedMessage {
  Arrival arrival{};
  std::string message;  // As WriteMessage() gives it, with the topic and queue that it is to have.
  WallTime due;
  std::string group;
};

// Messages that take a stream from offset `from` up to `to`.
struct StreamStretch {
  std::string stream;
  QueueOffset from = 0;
  QueueOffset to = 0;
  uint64_t messages = 0;
  uint64_t last_hash = 0;  // For the sender to know its source again by.
};

struct ImportMessages {
  std::vector<StreamStretch> stretches;
  std::vector<ImportedMessage> messages;  // Those that are queued, in order of time.
};

struct ImportedGroup {
  std::string name;
  int32_t max_retries = 16;
  std::vector<Duration> retry_schedule;
  bool enabled = true;
  bool may_broadcast = true;
  bool orderly = false;
  std::map<std::string, std::string> attributes;

  // How it reads one topic, if this is not empty. A group can be listed once for each.
  std::string topic;
  bool by_lease = false;
  std::map<int32_t, QueueOffset> offsets;
};

struct ImportGroups {
  std::vector<ImportedGroup> groups;
};

// Ends the copying of queues. From here on only messages that wait are taken.
struct CutImport {
  uint64_t messages = 0;  // That the sender has counted in the queues.
  std::string note;       // Kept for the sender.
};

// Opens the topics.
struct FinishImport {};

// Drops the record of an import that has no closed topics, so that another can begin.
struct ForgetImport {};

using ImportStep =
    std::variant<ImportTopics, ImportMessages, ImportGroups, CutImport, FinishImport, ForgetImport>;

}  // namespace settle::wire
