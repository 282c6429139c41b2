#pragma once

#include <future>
#include <map>
#include <string>

#include "api_client/client.h"
#include "migrate/reader.h"
#include "wire/import.h"

// Settle's side of a migration, which is where all of its state is.
namespace settle::migrate {

struct Stream {
  std::string name;
  std::string topic;  // Empty if its messages wait, or the topic has been deleted since the cut.
  int32_t queue = 0;
  QueueOffset first = 0;
  QueueOffset next = 0;
  uint64_t messages = 0;
  uint64_t last_hash = 0;
};

enum class Phase : uint8_t { kCopying, kCut, kFinished };

struct Target {
  static Result<Target> Load(api_client::Client& settle);

  // Null unless that queue is copied.
  [[nodiscard]] Stream* Find(const SourceQueue& queue);
  // Finds or begins a stream of messages that wait.
  Stream& Use(const std::string& name);

  Phase phase{};
  std::string note;
  std::map<std::string, Stream> streams;
};

// Gives the most that a store time had to move.
Result<Duration> Post(api_client::Client& settle, const wire::ImportStep& step);

// Posts messages in large steps, and fills the next while Settle takes one. Nothing else may use
// the client meanwhile. After a failure, the streams are ahead of Settle's and must be loaded
// again.
class Shipper {
 public:
  Shipper(api_client::Client& settle, const Names& skipped) : settle_(settle), skipped_(skipped) {}

  // Moves `stream` past the message, which goes to the queue that `to` fills. `how` has the rest.
  // Fails if Settle cannot store it, unless its id is skipped.
  Status Ship(Stream& stream, const wire::Message& message, const Stream& to,
              wire::ImportedMessage how);

  // Moves a queue's stream up to `offset`, with stand-ins.
  Status PassOver(Stream& stream, QueueOffset offset);

  // Returns once Settle has everything. Gives the most that a store time had to move.
  Result<Duration> Finish();

 private:
  Status Add(Stream& stream, QueueOffset offset, uint64_t hash, wire::ImportedMessage message);
  Status Dispatch();
  Status AwaitPosted();

  api_client::Client& settle_;
  const Names& skipped_;
  wire::ImportMessages step_;
  std::map<const Stream*, size_t> stretches_;  // Their places in the step.
  size_t bytes_ = 0;
  Duration late_{};
  std::future<Result<Duration>> posted_;
};

}  // namespace settle::migrate
