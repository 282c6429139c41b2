// payments send FILE COUNT          publishes that many payments through the outbox in FILE
// payments apply FILE NAME_SERVER   books each payment in FILE, and prints a line for each delivery
#include <settle/consumer.h>
#include <settle/inbox.h>
#include <settle/outbox.h>
#include <sqlite3.h>
#include <unistd.h>

#include <iostream>

namespace {

using settle::Database;
using settle::Status;

Status Send(Database& database, int count) {
  return database.Transact([&] {
    Status published;
    for (int payment = 1; payment <= count && published; ++payment) {
      published = settle::Publish(database, {.topic = "paid", .body = std::to_string(payment)});
    }
    return published;
  });
}

Status Book(Database& database, const settle::ReceivedMessage& message) {
  const auto handled = settle::HandleOnce(database, message, [&] {
    return database.Execute("INSERT INTO ledger VALUES (?)", {message.body}).map([](uint64_t) {});
  });
  if (!handled) return tl::unexpected(handled.error());
  std::cout << (handled == settle::Handled::kNow ? "booked\n" : "repeat\n") << std::flush;
  return {};
}

// A Database is for one thread at a time, and by default a consumer has one.
Status Apply(Database& database, const std::string& name_server) {
  const auto consumer = settle::Consumer::Start({
      .name_servers = {name_server},
      .group = "ledger",
      .subscriptions = {{.topic = "paid"}},
      .handler = [&](const settle::ReceivedMessage& message) { return Book(database, message); },
  });
  if (!consumer) return tl::unexpected(consumer.error());
  ::pause();
  return {};
}

}  // namespace

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape)
  sqlite3* handle = nullptr;
  if (count != 4 || sqlite3_open(words[2], &handle) != SQLITE_OK) {
    std::cerr << "usage: payments send FILE COUNT | apply FILE NAME_SERVER\n";
    return 2;
  }
  sqlite3_busy_timeout(handle, 30'000);
  Database database = Database::Own(std::shared_ptr<sqlite3>(handle, sqlite3_close));
  const Status done = database.CreateTables().and_then([&] {
    return std::string_view(words[1]) == "send" ? Send(database, std::stoi(words[3]))
                                                : Apply(database, words[3]);
  });
  if (!done) std::cerr << done.error().message << '\n';
  return done ? 0 : 1;
}
