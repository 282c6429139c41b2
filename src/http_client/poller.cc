#include "http_client/poller.h"

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <span>

#include "base/check.h"

namespace settle::http_client {

Poller::Poller()
    : epoll_(::epoll_create1(EPOLL_CLOEXEC)), wake_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  epoll_event event{.events = EPOLLIN, .data = {.fd = wake_}};
  SETTLE_CHECK(::epoll_ctl(epoll_, EPOLL_CTL_ADD, wake_, &event) == 0);
}

Poller::~Poller() {
  Stop();
  ::close(wake_);
  ::close(epoll_);
}

void Poller::Start(const char* name) {
  thread_ = std::jthread([this] { Run(); });
  ::pthread_setname_np(thread_.native_handle(), name);
}

void Poller::Stop() {
  stopping_ = true;
  ::eventfd_write(wake_, 1);
  if (thread_.joinable()) thread_.join();
}

void Poller::Post(Task task) {
  std::unique_lock lock(mutex_);
  posted_.push_back(std::move(task));
  const bool first = posted_.size() == 1;
  lock.unlock();
  if (first) ::eventfd_write(wake_, 1);
}

void Poller::Watch(int socket, uint32_t events, Watcher& watcher) {
  const auto index = static_cast<size_t>(socket);
  if (index >= watcher_of_socket_.size()) watcher_of_socket_.resize(index + 1);
  const bool known = watcher_of_socket_[index] != nullptr;
  watcher_of_socket_[index] = events != 0 ? &watcher : nullptr;
  epoll_event event{.events = events, .data = {.fd = socket}};
  if (events == 0) {
    ::epoll_ctl(epoll_, EPOLL_CTL_DEL, socket, nullptr);
  } else if (!known || ::epoll_ctl(epoll_, EPOLL_CTL_MOD, socket, &event) != 0) {
    // If this fails too, the request runs out of time and is reported.
    ::epoll_ctl(epoll_, EPOLL_CTL_ADD, socket, &event);
  }
}

void Poller::Run() {
  std::array<epoll_event, 256> events{};
  while (!stopping_) {
    const int count = ::epoll_wait(epoll_, events.data(), events.size(), EndTurn());
    for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
      const int socket = event.data.fd;
      if (socket == wake_) {
        RunPosted();
      } else if (Watcher* watcher = watcher_of_socket_[socket]) {
        watcher->OnReady(socket, event.events);
      }
    }
  }
}

void Poller::RunPosted() {
  eventfd_t ignored = 0;
  ::eventfd_read(wake_, &ignored);
  std::vector<Task> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(posted_);
  }
  for (const Task& task : tasks) task();
}

int Poller::EndTurn() {
  for (Watcher* watcher : watchers_) watcher->OnTurn();
  Duration wait = 1h;
  for (const Watcher* watcher : watchers_) wait = std::min(wait, watcher->TimeLeft());
  return static_cast<int>(std::max(wait, 0ms).count());
}

}  // namespace settle::http_client
