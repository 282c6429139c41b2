#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "base/tasks.h"
#include "base/time.h"

namespace settle::http_client {

// A thread that waits for many sockets. Only Post() and Stop() are for other threads.
class Poller final : public Loop {
 public:
  class Watcher {
   public:
    virtual ~Watcher() = default;

    // `events` are epoll's.
    virtual void OnReady(int socket, uint32_t events) = 0;
    // Ends each turn of the loop.
    virtual void OnTurn() = 0;
    // The longest that the next turn may be put off.
    [[nodiscard]] virtual Duration TimeLeft() const = 0;
  };

  Poller();
  ~Poller() override;

  // Requires: it has not started. `watcher` must last until it has stopped.
  void Add(Watcher& watcher) { watchers_.push_back(&watcher); }

  // `name` shows in top and perf, and is at most 15 characters.
  void Start(const char* name);
  // Waits for the thread to end. Tasks that have not run are dropped.
  void Stop();

  // Tasks that are posted close together cost one wake-up.
  void Post(Task task) override;

  // With no `events`, it stops watching.
  void Watch(int socket, uint32_t events, Watcher& watcher);

 private:
  void Run();
  void RunPosted();
  [[nodiscard]] int EndTurn();

  int epoll_;
  int wake_;
  std::vector<Watcher*> watchers_;
  std::vector<Watcher*> watcher_of_socket_;
  std::mutex mutex_;
  std::vector<Task> posted_;
  std::atomic<bool> stopping_ = false;
  std::jthread thread_;
};

}  // namespace settle::http_client
