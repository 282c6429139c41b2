#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"

struct _zhandle;  // NOLINT(readability-identifier-naming)

namespace settle::zookeeper {

// One ZooKeeper session, which the client library keeps alive. Thread-safe. Calls fail with
//   kNotFound        if there is no such node, or the session has expired,
//   kUnknownOutcome  if the connection was lost.
class Session {
 public:
  struct Node {
    std::string path;
    int64_t created;  // The id of the transaction that made it.
  };

  // The server may choose another timeout.
  static Result<std::shared_ptr<Session>> Open(const std::string& hosts, Duration timeout);
  ~Session();

  [[nodiscard]] bool expired() const;
  [[nodiscard]] Duration timeout() const;

  // Fails with kUnavailable if there is no connection in time.
  Status AwaitConnection(Duration patience);

  // Makes a node that ends with the session, named `prefix` and a sequence number. Missing parents
  // are made as containers, which the server removes once they are empty.
  Result<Node> CreateInSequence(const std::string& prefix);

  Result<Node> Find(const std::string& path);
  Result<std::vector<std::string>> Children(const std::string& path);
  Status Delete(const std::string& path);

  // A write, since a server that is cut off from the leader still answers reads.
  Status Touch(const std::string& path);

  // Makes later reads see all that was written before, through whichever server.
  void CatchUp();

  // Returns when the node changes or is gone, the connection changes, or `wait` is over.
  Status AwaitChange(const std::string& path, Duration wait);

 private:
  struct Watcher {
    std::condition_variable wake;
    bool woken = false;
  };

  static void OnEvent(_zhandle* /*handle*/, int type, int /*state*/, const char* path, void* self);
  Status CreateParentOf(const std::string& path);

  std::mutex mutex_;
  std::condition_variable state_changed_;
  std::multimap<std::string, Watcher*, std::less<>> watchers_;
  _zhandle* handle_ = nullptr;
};

}  // namespace settle::zookeeper
