#include "sql_postgres/driver.h"

#include <poll.h>
#include <sys/socket.h>

#include "base/hash_map.h"
#include "base/secrets.h"
#include "sql_postgres/values.h"

namespace settle::sql {
namespace {

using OwnedHandle = std::unique_ptr<PGconn, decltype(&PQfinish)>;
using Reply = std::unique_ptr<PGresult, decltype(&PQclear)>;

std::string_view FieldOf(const PGresult* reply, int field) {
  const char* text = PQresultErrorField(reply, field);
  return text == nullptr ? "" : text;
}

std::string_view FirstLine(std::string_view text) { return TakeUntil(text, "\n"); }

Code Classify(std::string_view state) {
  if (state == "23505") return kDuplicate;
  return state == "40001" || state == "40P01" || state == "55P03" ? kContended : kRefused;
}

class PostgresConnection final : public Connection {
 public:
  explicit PostgresConnection(PGconn* handle) : handle_(handle) {}

  PostgresConnection(OwnedHandle owned, Duration timeout)
      : handle_(owned.get()), owned_(std::move(owned)), timeout_(timeout) {}

  ~PostgresConnection() override {
    if (owned_ || PQbackendPID(handle_) != backend_) return;
    for (const auto& [key, plan] : plans_) {
      if (plan.name.empty()) continue;
      // Failing would ruin the caller's transaction, so first see that it is still there.
      const auto there =
          Send("SELECT 1 FROM pg_prepared_statements WHERE name = '" + plan.name + "'");
      if (there && PQntuples(there->get()) > 0) (void)Send("DEALLOCATE " + plan.name);
    }
  }

  [[nodiscard]] Dialect dialect() const override { return Dialect::kPostgres; }

  [[nodiscard]] bool InTransaction() const override {
    const PGTransactionStatusType status = PQtransactionStatus(handle_);
    return status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
  }

 private:
  // A statement is prepared on its second run, so one that runs once costs one round trip.
  struct Plan {
    std::string name;  // Empty until then.
    bool binary = false;
  };

  Result<uint64_t> Run(std::string_view statement, std::span<const Value> parameters,
                       const RowVisitor& visit) override {
    SETTLE_TRY(parameters_.Assign(parameters));
    if (const int backend = PQbackendPID(handle_); std::exchange(backend_, backend) != backend) {
      plans_.clear();
    }
    key_.assign(statement);
    for (const Oid type : parameters_.types) key_ += static_cast<char>(type);

    Plan* const plan = FindIn(plans_, key_);
    Result<Reply> reply = plan == nullptr ? RunOnce(statement) : RunPrepared(statement, *plan);
    if (!reply && plan != nullptr && plan_is_stale_) {
      plans_.clear();
      if (!InTransaction()) reply = RunOnce(statement);
    }
    if (!reply) return Fail(std::move(reply.error()));
    if (visit && PQntuples(reply->get()) > 0) postgres::VisitRows(reply->get(), visit);
    if (statement == "COMMIT" && std::string_view(PQcmdStatus(reply->get())) == "ROLLBACK") {
      return Fail(kRefused, "the transaction was rolled back, since one of its statements failed");
    }
    return ParseNumber<uint64_t>(PQcmdTuples(reply->get())).value_or(0);
  }

  Result<Reply> RunOnce(std::string_view statement) {
    const auto& [types, values, lengths, formats, copies] = parameters_;
    Result<Reply> reply = Await(PQsendQueryParams(
        handle_, postgres::NumberPlaceholders(statement).c_str(), static_cast<int>(types.size()),
        types.data(), values.data(), lengths.data(), formats.data(), 0));
    if (reply && plans_.size() < kMostPrepared) {
      plans_[key_].binary = postgres::SuitsBinary(reply->get());
    }
    return reply;
  }

  Result<Reply> RunPrepared(std::string_view statement, Plan& plan) {
    const auto& [types, values, lengths, formats, copies] = parameters_;
    const auto count = static_cast<int>(types.size());
    if (plan.name.empty()) {
      // Behind a pooler, a count could name another process's statement.
      std::string name = "settle_" + RandomToken();
      SETTLE_TRY(Await(PQsendPrepare(handle_, name.c_str(),
                                     postgres::NumberPlaceholders(statement).c_str(), count,
                                     types.data())));
      plan.name = std::move(name);
    }
    return Await(PQsendQueryPrepared(handle_, plan.name.c_str(), count, values.data(),
                                     lengths.data(), formats.data(), plan.binary ? 1 : 0));
  }

  Result<Reply> Send(const std::string& text) { return Await(PQsendQuery(handle_, text.c_str())); }

  Result<Reply> Await(int sent) {
    plan_is_stale_ = false;
    Reply reply(nullptr, PQclear);
    while (sent != 0) {
      if (owned_) SETTLE_TRY(AwaitInput());
      Reply next(PQgetResult(handle_), PQclear);
      if (!next) break;
      if (!reply || PQresultStatus(reply.get()) != PGRES_FATAL_ERROR) reply = std::move(next);
    }
    const ExecStatusType status = PQresultStatus(reply.get());
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return reply;

    std::string_view message = FieldOf(reply.get(), PG_DIAG_MESSAGE_PRIMARY);
    if (message.empty()) message = FirstLine(PQerrorMessage(handle_));
    const std::string_view state = FieldOf(reply.get(), PG_DIAG_SQLSTATE);
    plan_is_stale_ = state == "26000" || state == "0A000";  // Discarded, or its table altered.
    return Fail(PQstatus(handle_) == CONNECTION_BAD ? kLost : Classify(state), "{}", message);
  }

  // libpq itself would wait for ever on a server that has frozen.
  Status AwaitInput() {
    // An older libpq, such as 15.6, can leave the end of a large TLS record hidden from poll().
    constexpr Duration kLookAnyway = 20ms;
    for (Duration silence{}; PQisBusy(handle_) != 0;) {
      pollfd socket{.fd = PQsocket(handle_), .events = POLLIN};
      silence = ::poll(&socket, 1, kLookAnyway.count()) == 0 ? silence + kLookAnyway : 0ms;
      if (silence > timeout_) {
        ::shutdown(socket.fd, SHUT_RDWR);
        while (PQconsumeInput(handle_) != 0) continue;
        return Fail(kLost, "the database did not answer within {} ms", timeout_.count());
      }
      if (PQconsumeInput(handle_) == 0) break;
    }
    return {};
  }

  PGconn* handle_;
  OwnedHandle owned_{nullptr, PQfinish};
  Duration timeout_{};
  int backend_ = 0;      // The server process that holds the plans.
  NameMap<Plan> plans_;  // By statement and parameter types.
  bool plan_is_stale_ = false;
  postgres::Parameters parameters_;
  std::string key_;
};

}  // namespace

Result<std::unique_ptr<Connection>> OpenPostgres(const Location& location) {
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(location.timeout).count();
  std::map<std::string, std::string> options = location.libpq_options;
  options.insert({{"host", location.socket.empty() ? location.host : location.socket},
                  {"port", location.port != 0 ? std::to_string(location.port) : ""},
                  {"dbname", location.database},
                  {"user", location.user},
                  {"password", location.password},
                  {"sslmode", location.sslmode},
                  {"sslrootcert", location.sslrootcert},
                  {"sslcert", location.sslcert},
                  {"sslkey", location.sslkey},
                  {"connect_timeout", std::to_string(seconds)},
                  {"tcp_user_timeout", std::to_string(location.timeout.count())},
                  {"fallback_application_name", "settle"}});
  options["client_encoding"] = "UTF8";
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : options) {
    names.push_back(name.c_str());
    values.push_back(value.c_str());
  }
  names.push_back(nullptr);

  OwnedHandle owned(PQconnectdbParams(names.data(), values.data(), 0), PQfinish);
  if (PQstatus(owned.get()) != CONNECTION_OK) {
    return Fail(Code::kUnavailable, "{}", FirstLine(PQerrorMessage(owned.get())));
  }
  PQsetNoticeProcessor(owned.get(), [](void*, const char*) {}, nullptr);
  return std::make_unique<PostgresConnection>(std::move(owned), location.timeout);
}

std::unique_ptr<Connection> BorrowPostgres(PGconn* handle) {
  return std::make_unique<PostgresConnection>(handle);
}

}  // namespace settle::sql
