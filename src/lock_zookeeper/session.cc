#include "lock_zookeeper/session.h"

#define THREADED  // Declares the blocking calls.
#include <zookeeper/zookeeper.h>

#include <cstring>

#include "once/signals.h"

namespace settle::zookeeper {
namespace {

Status AsStatus(int outcome) {
  switch (outcome) {
    case ZOK:
      return {};
    case ZNONODE:
      return Fail(Code::kNotFound, "the lock's node in ZooKeeper is gone");
    case ZSESSIONEXPIRED:
    case ZINVALIDSTATE:
      return Fail(Code::kNotFound, "the ZooKeeper session has expired");
    case ZCONNECTIONLOSS:
    case ZOPERATIONTIMEOUT:
    case ZSESSIONMOVED:
    case ZTHROTTLEDOP:
    case ZCLOSING:
      return Fail(Code::kUnknownOutcome, "no answer from ZooKeeper: {}", zerror(outcome));
    default:
      return Fail(outcome == ZNOAUTH ? Code::kForbidden : Code::kIo, "ZooKeeper says: {}",
                  zerror(outcome));
  }
}

}  // namespace

Result<std::shared_ptr<Session>> Session::Open(const std::string& hosts, Duration timeout) {
  auto session = std::make_shared<Session>();
  const once::SignalsBlocked blocked;
  session->handle_ = zookeeper_init2(hosts.c_str(), OnEvent, static_cast<int>(timeout.count()),
                                     nullptr, session.get(), 0, [](const char* /*log_line*/) {});
  if (session->handle_ == nullptr) {
    return Fail(Code::kUnavailable, "cannot find ZooKeeper at {}", hosts);
  }
  return session;
}

Session::~Session() {
  if (handle_ != nullptr) zookeeper_close(handle_);
}

bool Session::expired() const { return is_unrecoverable(handle_) != ZOK; }

Duration Session::timeout() const { return Duration(zoo_recv_timeout(handle_)); }

Status Session::AwaitConnection(Duration patience) {
  std::unique_lock lock(mutex_);
  const auto settled = [this] { return zoo_state(handle_) == ZOO_CONNECTED_STATE || expired(); };
  if (state_changed_.wait_for(lock, patience, settled)) return {};
  return Fail(Code::kUnavailable, "cannot connect to ZooKeeper");
}

Result<Session::Node> Session::CreateInSequence(const std::string& prefix) {
  constexpr size_t kRoomForNumber = 16;
  std::string path(prefix.size() + kRoomForNumber, '\0');
  Stat stat{};
  const auto create = [&] {
    return zoo_create2(handle_, prefix.c_str(), "", 0, &ZOO_OPEN_ACL_UNSAFE,
                       ZOO_EPHEMERAL_SEQUENTIAL, path.data(), static_cast<int>(path.size()), &stat);
  };
  int outcome = create();
  while (outcome == ZNONODE) {
    SETTLE_TRY(CreateParentOf(prefix));
    outcome = create();
  }
  SETTLE_TRY(AsStatus(outcome));
  path.resize(std::strlen(path.c_str()));
  return Node{std::move(path), stat.czxid};
}

Status Session::CreateParentOf(const std::string& path) {
  const std::string parent = path.substr(0, path.rfind('/'));
  if (parent.empty()) {
    return Fail(Code::kInvalid, "field 'hosts' names a chroot that ZooKeeper does not have");
  }
  Stat stat{};
  const int outcome = zoo_create2(handle_, parent.c_str(), "", 0, &ZOO_OPEN_ACL_UNSAFE,
                                  ZOO_CONTAINER, nullptr, 0, &stat);
  if (outcome == ZNONODE) return CreateParentOf(parent);
  return outcome == ZNODEEXISTS ? Status() : AsStatus(outcome);
}

Result<Session::Node> Session::Find(const std::string& path) {
  Stat stat{};
  SETTLE_TRY(AsStatus(zoo_exists(handle_, path.c_str(), 0, &stat)));
  return Node{path, stat.czxid};
}

Result<std::vector<std::string>> Session::Children(const std::string& path) {
  String_vector listed{};
  SETTLE_TRY(AsStatus(zoo_get_children(handle_, path.c_str(), 0, &listed)));
  std::vector<std::string> names(listed.data, listed.data + listed.count);
  deallocate_String_vector(&listed);
  return names;
}

Status Session::Delete(const std::string& path) {
  return AsStatus(zoo_delete(handle_, path.c_str(), -1));
}

Status Session::Touch(const std::string& path) {
  return AsStatus(zoo_set(handle_, path.c_str(), "", 0, -1));
}

void Session::CatchUp() {
  // A session's requests are served in order, so there is no need to wait.
  zoo_async(handle_, "/", [](int, const char*, const void*) {}, nullptr);
}

Status Session::AwaitChange(const std::string& path, Duration wait) {
  Watcher watcher;
  std::unique_lock lock(mutex_);
  const auto entry = watchers_.emplace(path, &watcher);
  lock.unlock();
  // Unlike zoo_exists(), this leaves no watch on a node that has gone.
  char data = 0;
  int size = sizeof(data);
  const int outcome = zoo_get(handle_, path.c_str(), 1, &data, &size, nullptr);
  lock.lock();
  if (outcome == ZOK) watcher.wake.wait_for(lock, wait, [&] { return watcher.woken; });
  watchers_.erase(entry);
  return outcome == ZNONODE ? Status() : AsStatus(outcome);
}

void Session::OnEvent(_zhandle* /*handle*/, int type, int /*state*/, const char* path, void* self) {
  Session& session = *static_cast<Session*>(self);
  const std::lock_guard lock(session.mutex_);
  auto& watchers = session.watchers_;
  auto [next, end] = type == ZOO_SESSION_EVENT ? std::pair(watchers.begin(), watchers.end())
                                               : watchers.equal_range(path);
  for (; next != end; ++next) {
    next->second->woken = true;
    next->second->wake.notify_one();
  }
  session.state_changed_.notify_all();
}

}  // namespace settle::zookeeper
