// create_user DATABASE_URL TECHNIQUE EMAIL [LOCK_ADDRESS]
//
// Adds a user unless that has been done. `users` has no unique index, on purpose: only the
// technique stands between racing processes and a second row.
#include <settle/inbox.h>
#include <settle/lock.h>
#include <settle/update.h>

#include <chrono>
#include <iostream>
#include <thread>

namespace {

using settle::Assignments;
using settle::Code;
using settle::Database;
using settle::Result;
using settle::SqlRow;
using settle::Status;

auto Exists() { return tl::unexpected(settle::Error{Code::kConflict, "the user exists"}); }

class SignUp {
 public:
  SignUp(Database& database, const std::string& email)
      : database_(database), email_(email), invitation_{"invitations", {{"email", email}}} {}

  // The bug: all of them look before any has written.
  Status Unguarded() {
    const auto found = database_.Query("SELECT 1 FROM users WHERE email = ?", {email_});
    if (!found) return tl::unexpected(found.error());
    return found->empty() ? Insert() : Exists();
  }

  Status Inbox() {
    return settle::RunOnce(database_, {"accounts", "sign-ups", email_}, [&] { return Insert(); })
        .and_then([](settle::Handled handled) {
          return handled == settle::Handled::kNow ? Status() : Exists();
        });
  }

  Status Version() {
    return InsertAfter(
        [&] { return settle::UpdateByVersion(database_, invitation_, {"state"}, Accept); });
  }

  Status Timestamp() {
    return InsertAfter(
        [&] { return settle::UpdateByTimestamp(database_, invitation_, {"state"}, Accept); });
  }

  Status Precondition() {
    return InsertAfter([&] {
      return settle::UpdateIf(database_, invitation_, {{"state", "open"}}, {{"state", "used"}});
    });
  }

  Status RowLock() {
    return InsertAfter(
        [&] { return settle::UpdateLocked(database_, invitation_, {"state"}, Accept); });
  }

  // The fence makes it safe even if this process is paused until its lock has run out.
  Status UnderLock(const Result<settle::LockClient>& locks) {
    if (!locks) return tl::unexpected(locks.error());
    const Result<settle::Lock> lock = locks->Acquire("sign-up/" + email_);
    if (!lock) return tl::unexpected(lock.error());
    return database_.Transact([&] {
      return settle::FencedWrite(database_, invitation_, lock->token(), {}).and_then([&] {
        return Unguarded();
      });
    });
  }

 private:
  static Result<Assignments> Accept(const SqlRow& invitation) {
    if (invitation.Text(0) != "open") return Exists();
    return Assignments{{"state", "used"}};
  }

  Status InsertAfter(const std::function<Status()>& guard) {
    return database_.Transact([&] { return guard().and_then([&] { return Insert(); }); });
  }

  Status Insert() {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));  // As hashing a password would.
    return database_.Execute("INSERT INTO users VALUES (?)", {email_}).map([](uint64_t) {});
  }

  Database& database_;
  const std::string email_;
  const settle::RowKey invitation_;
};

Status Create(Database& database, const std::string& technique, const std::string& email,
              const std::string& address) {
  SignUp sign_up(database, email);
  if (technique == "unguarded") return sign_up.Unguarded();
  if (technique == "inbox") return sign_up.Inbox();
  if (technique == "version") return sign_up.Version();
  if (technique == "timestamp") return sign_up.Timestamp();
  if (technique == "precondition") return sign_up.Precondition();
  if (technique == "row-lock") return sign_up.RowLock();
  if (technique == "settle-lock") return sign_up.UnderLock(settle::SettleLocks(address));
  if (technique == "sql-lock") return sign_up.UnderLock(settle::SqlLocks(address));
  if (technique == "redis-lock") return sign_up.UnderLock(settle::RedisLocks(address));
  if (technique == "zookeeper-lock") return sign_up.UnderLock(settle::ZooKeeperLocks(address));
  return tl::unexpected(settle::Error{Code::kInvalid, "no such technique: " + technique});
}

}  // namespace

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape)
  if (count < 4) {
    std::cerr << "usage: create_user DATABASE_URL TECHNIQUE EMAIL [LOCK_ADDRESS]\n";
    return 2;
  }
  const Status created = Database::Open(words[1]).and_then([&](Database database) {
    return Create(database, words[2], words[3], count > 4 ? words[4] : "");
  });
  if (created || created.error().code == Code::kConflict) {
    std::cout << (created ? "created\n" : "exists\n");
    return 0;
  }
  std::cerr << created.error().message << '\n';
  return 1;
}
