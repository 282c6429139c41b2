#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "settle/credentials.h"
#include "settle/database.h"
#include "settle/result.h"

// A lock between processes, kept in Settle, a SQL table, Redis or ZooKeeper.
//
//   Result<LockClient> locks = SettleLocks("127.0.0.1:9800");
//   Result<Lock> lock = locks->Acquire("invoice-7");
//   if (lock) Save(invoice, lock->token());
//
// No lock can stop a holder that was paused past its term from waking up and writing. Give token()
// to whatever the lock guards, and have it refuse older ones: see FencedWrite() in update.h.
namespace settle {

namespace once {
class Hold;
class Keeper;
class LockStore;
}  // namespace once

// No duration may pass 24 hours, except `max_hold`.
struct LockOptions {
  // The term: how long the lock outlives a holder that has died. At least 100 ms.
  std::chrono::milliseconds ttl = std::chrono::seconds(30);
  // How long Acquire() waits for its turn. Zero tries once.
  std::chrono::milliseconds wait = std::chrono::seconds(60);
  // Others are kept out for this long even if it is released sooner, so that a quick scheduled job
  // does not run again on a machine whose clock is behind.
  std::chrono::milliseconds min_hold{0};
  // The lock is lost after this long, so that a holder that is stuck cannot keep it for ever.
  std::optional<std::chrono::milliseconds> max_hold;
  // Whether a thread that has this name through this client gets it again at once. Turn it off if
  // one thread acquires for several tasks, as an event loop does.
  bool reentrant = true;
  // For people who list Settle's locks. It gives no rights.
  std::string owner;
};

// Holds a lock, which is renewed in the background, until it is released or destroyed. It may move
// to another thread, and outlive its client. The const methods are thread-safe.
class Lock {
 public:
  Lock(Lock&&) noexcept = default;
  Lock& operator=(Lock&& other) noexcept;
  ~Lock();

  // Positive, and greater than that of every earlier holder of this name.
  [[nodiscard]] int64_t token() const { return token_; }

  // Fails with kConflict, and the reason, once the lock is released or lost. It is lost, for good,
  // when the back end says so, or when only a fifth is left of a term that could not be renewed.
  // That is judged by this machine's monotonic clock, so it comes before anyone else can have it.
  [[nodiscard]] Status Check() const;
  [[nodiscard]] bool held() const { return Check().has_value(); }

  // Stops when the lock is lost. A std::stop_callback on it runs on a thread of its own.
  [[nodiscard]] std::stop_token lost() const { return lost_; }

  // How long it is until another could have the lock, were it never renewed again.
  [[nodiscard]] std::chrono::milliseconds time_left() const;

  // Gives the lock up, unless this thread has entered it more than once. Never frees another's.
  //   kConflict     It had been lost, so the work under it may have overlapped another holder's.
  //   kUnavailable  It was held to the end, but the back end is away. The client keeps trying.
  Status Release();

 private:
  friend class LockClient;
  Lock(std::shared_ptr<once::Keeper> keeper, std::shared_ptr<once::Hold> hold);

  std::shared_ptr<once::Keeper> keeper_;
  std::shared_ptr<once::Hold> hold_;
  int64_t token_;
  std::stop_token lost_;
};

// The way to one back end, from SettleLocks(), SqlLocks(), RedisLocks() or ZooKeeperLocks(). It
// connects when it needs to. Thread-safe, and copies share everything. Useless after fork().
class LockClient {
 public:
  explicit LockClient(std::unique_ptr<once::LockStore> store);

  // `name` is 1 to 255 bytes of UTF-8 with no control characters, and is compared as bytes.
  // Entering again gives the same token, under the first entry's options. A failure leaves nothing
  // held, or at worst a lock that runs out after one term.
  //   kConflict     Another still has it after `wait`, or this thread has it and has lost it.
  //   kUnavailable  The back end was away for all of `wait`.
  //   kInvalid      The message names the field.
  [[nodiscard]] Result<Lock> Acquire(std::string_view name, const LockOptions& options = {}) const;

 private:
  std::shared_ptr<once::Keeper> keeper_;
};

// Each of these fails only for a malformed address.

// `server` is the HTTP API: HOST[:PORT] or a URL. Link settle::lock_settle.
Result<LockClient> SettleLocks(std::string_view server, const Credentials& credentials = {});

// The table settle_locks, which is made if it is missing. `url` is as Database::Open() takes it.
// Link settle::databases.
Result<LockClient> SqlLocks(std::string_view url);

// The same with only the driver that you link. `connect` is called on any thread for a new
// connection in autocommit, which should have timeouts, and fails with kUnavailable.
LockClient SqlLocks(std::function<Result<Database>()> connect);

// redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. Link settle::lock_redis.
Result<LockClient> RedisLocks(std::string_view url);

// HOST:PORT[,HOST:PORT...][/CHROOT]. Link settle::lock_zookeeper.
Result<LockClient> ZooKeeperLocks(std::string_view hosts);

}  // namespace settle
