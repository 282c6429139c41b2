#include "demo/demo.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <optional>
#include <thread>

#include "api_client/client.h"
#include "base/temp_directory.h"
#include "demo/books.h"
#include "demo/child_server.h"
#include "demo/order_service.h"
#include "wire/json_body.h"

namespace settle::demo {
namespace {

constexpr Duration kPatience = 30s;

std::atomic<bool> interrupted = false;

Status CheckInterrupt() {
  return interrupted ? Fail(Code::kUnavailable, "the demo was interrupted") : Status();
}

// Gives whether `condition` came true in time.
Result<bool> Await(const std::function<Result<bool>()>& condition) {
  const SystemClock clock;
  for (const MonoTime end = clock.Mono() + kPatience; clock.Mono() < end;) {
    SETTLE_TRY(CheckInterrupt());
    SETTLE_ASSIGN(const bool met, condition());
    if (met) return true;
    std::this_thread::sleep_for(2ms);
  }
  return false;
}

std::string Money(int64_t cents) { return fmt::format("${}.{:02}", cents / 100, cents % 100); }

class Story {
 public:
  Story(std::ostream& out, const std::filesystem::path& directory, Database payments,
        Database orders, Database services_orders)
      : out_(out),
        payments_(std::move(payments)),
        orders_(std::move(orders)),
        service_(std::move(services_orders)),
        server_(directory, {"--outbox", "payments=sqlite:payments.db"}) {}

  Status Tell() {
    SETTLE_TRY(SetTheScene());
    SETTLE_TRY(PayThroughACrash());
    SETTLE_TRY(RescueTheParkedOrder());
    return CompareTheBooks();
  }

 private:
  template <typename... Args>
  void Say(fmt::format_string<Args...> format, Args&&... args) {
    out_ << fmt::format(format, std::forward<Args>(args)...) << '\n' << std::flush;
  }

  Status SetTheScene() {
    SETTLE_TRY(OpenShop(payments_, orders_));
    SETTLE_ASSIGN(const std::string url, service_.Start());
    SETTLE_TRY(StartServer());
    SETTLE_TRY(api_->Post(
        "/v1/callbacks",
        {{"name", "orders"}, {"topic", "paid"}, {"url", url}, {"retry", "100ms,200ms,400ms"}}));
    Say("A payment service and a flaky order service have a SQLite file each.");
    Say("Each payment debits an account and, in the same transaction, runs\n");
    Say("    INSERT INTO settle_outbox (topic, body) VALUES ('paid', ...)\n");
    Say("Settle posts each such row to the order service, at {}.\n", url);
    return {};
  }

  Status PayThroughACrash() {
    SETTLE_TRY(PayFor(1, kOrders / 2));
    SETTLE_TRY(AwaitPaidOrders(kOrders / 4));
    server_.Kill();
    SETTLE_ASSIGN(const int64_t paid, CountPaidOrders(orders_));
    Say("1. {} payments commit. With {} orders marked as paid, Settle gets kill -9.", kOrders / 2,
        paid);

    SETTLE_TRY(PayFor((kOrders / 2) + 1, kOrders));
    Say("2. {} more commit while it is down.", kOrders / 2);

    SETTLE_TRY(StartServer());
    SETTLE_TRY(AwaitPaidOrders(kOrders - 1));
    Say("3. Settle starts again and catches up, retrying each request that fails.");
    return {};
  }

  Status RescueTheParkedOrder() {
    boost::json::value parked;
    SETTLE_ASSIGN(const bool found, Await([&]() -> Result<bool> {
                    SETTLE_ASSIGN(parked, api_->Get("/v1/parked"));
                    return parked.is_array() && !parked.get_array().empty();
                  }));
    if (!found) return Fail(Code::kNotFound, "order {} was never parked", kFrozenOrder);
    Status status;
    const wire::JsonObject entry(parked.get_array().front(), status);
    const std::string id = entry.Text("id");
    Say("4. One message runs out of attempts, and is parked, with the reason:\n   {}",
        entry.Text("detail"));
    SETTLE_TRY(status);

    SETTLE_TRY(Unfreeze(orders_, kFrozenOrder));
    SETTLE_TRY(api_->Post(fmt::format("/v1/parked/{}/retry", id), {{"note", "unfrozen"}}));
    Say("5. Someone unfreezes the order, and runs: settle parked retry {}\n", id);
    return AwaitPaidOrders(kOrders);
  }

  Status CompareTheBooks() {
    Say("The order service stumbled {} times, and its inbox stopped {} repeats.\n",
        service_.failures(), service_.repeats());
    SETTLE_ASSIGN(const Audit audit, AuditBooks(payments_, orders_));
    Say("    payments.db  {} payments     {} debited", audit.payments, Money(audit.debited));
    Say("    orders.db    {} orders paid  {} credited\n", audit.paid_orders, Money(audit.credited));
    if (!audit.agrees) return Fail(Code::kMismatch, "the money and the orders do not agree");
    Say("The money and the orders agree.");
    return {};
  }

  Status StartServer() {
    SETTLE_ASSIGN(const std::string address, server_.Start());
    api_.emplace(address);
    return {};
  }

  Status PayFor(int64_t first_order, int64_t last_order) {
    for (int64_t order = first_order; order <= last_order; ++order) {
      SETTLE_TRY(CheckInterrupt());
      SETTLE_TRY(Pay(payments_, order));
    }
    return {};
  }

  // If they never come, the audit will show it.
  Status AwaitPaidOrders(int64_t count) {
    SETTLE_TRY(Await([&] {
      return CountPaidOrders(orders_).map([count](int64_t paid) { return paid >= count; });
    }));
    return {};
  }

  std::ostream& out_;
  Database payments_;
  Database orders_;
  OrderService service_;
  ChildServer server_;
  std::optional<api_client::Client> api_;
};

}  // namespace

Status Run(std::ostream& out) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    std::signal(signal, [](int /*signal*/) { interrupted = true; });
  }
  std::error_code fault;
  if (::access(std::filesystem::temp_directory_path(fault).c_str(), W_OK) != 0) {
    return Fail(Code::kIo, "the demo needs a directory that it can write in; set TMPDIR");
  }
  const TempDirectory directory;
  SETTLE_ASSIGN(Database payments, OpenDatabase(directory.path() / "payments.db"));
  SETTLE_ASSIGN(Database orders, OpenDatabase(directory.path() / "orders.db"));
  SETTLE_ASSIGN(Database services_orders, OpenDatabase(directory.path() / "orders.db"));
  return Story(out, directory.path(), std::move(payments), std::move(orders),
               std::move(services_orders))
      .Tell();
}

}  // namespace settle::demo
