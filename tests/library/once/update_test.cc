#include "settle/update.h"

#include <atomic>
#include <future>

#include "database_fixture.h"

namespace settle::test {
namespace {

RowKey Account() { return {"accounts", {{"id", 1}}}; }

Result<Assignments> AddOne(const SqlRow& row) {
  return Assignments{{"balance", row.Integer(0).value() + 1}};
}

class Update : public DatabaseFixture {
 protected:
  // AddOne, but the first `times` calls let another connection run `statement` in between.
  Change Overtaken(int times, const std::string& statement) {
    return [=, this](const SqlRow& row) {
      if (++calls_ <= times) {
        EXPECT_TRUE(Succeeded(second.Execute(statement)));
      }
      return AddOne(row);
    };
  }

 private:
  int calls_ = 0;
};
INSTANTIATE_TEST_SUITE_P(, Update, EachDatabase(), KindAsName);

TEST_P(Update, LosesNothingInARace) {
  const std::vector<std::function<Status(Database&)>> techniques = {
      [](Database& on) {
        return UpdateByVersion(on, Account(), {"balance"}, AddOne, "version", 1000);
      },
      [](Database& on) {
        return UpdateByTimestamp(on, Account(), {"balance"}, AddOne, "updated_at", 1000);
      },
      [](Database& on) { return UpdateLocked(on, Account(), {"balance"}, AddOne); }};
  for (int64_t total = 0; const auto& technique : techniques) {
    Race(4, [&](Database& own) {
      for (int i = 0; i < 20; ++i) ASSERT_OK(technique(own));
    });
    EXPECT_EQ(Balance(), total += 80);
  }
}

TEST_P(Update, ByVersionStartsAgainOnlySoManyTimes) {
  const std::string credit = "UPDATE accounts SET balance = balance + 10, version = version + 1";
  EXPECT_FAILS(
      UpdateByVersion(database, Account(), {"balance"}, Overtaken(4, credit), "version", 3),
      Code::kBusy, "3 attempts");
  EXPECT_EQ(Balance(), 30);
  ASSERT_OK(UpdateByVersion(database, Account(), {"balance"}, Overtaken(4, credit)));
  EXPECT_EQ(Balance(), 41);
  EXPECT_EQ(Number("SELECT version FROM accounts"), 5);
}

TEST_P(Update, ByVersionSeesPastTheSnapshotOfTheCallersTransaction) {
  Run("BEGIN");
  const Status updated =
      UpdateByVersion(database, Account(), {"balance"},
                      Overtaken(1, "UPDATE accounts SET balance = 10, version = 1"));
  Run("COMMIT");
  // A SQLite transaction that has read a stale snapshot can never write.
  const bool is_sqlite = GetParam() == "sqlite";
  EXPECT_TRUE(is_sqlite ? FailedWith(updated, Code::kBusy) : Succeeded(updated));
  EXPECT_EQ(Balance(), is_sqlite ? 10 : 11);
}

TEST_P(Update, ByTimestampNoticesAWriterThatLeftTheSameTimestamp) {
  ASSERT_OK(UpdateByTimestamp(database, Account(), {"balance"},
                              Overtaken(1, "UPDATE accounts SET balance = 10")));
  EXPECT_EQ(Balance(), 11);
}

TEST_P(Update, ByTimestampAlwaysMovesItOnWhateverItsPrecision) {
  const std::map<std::string, std::vector<std::string>> types = {
      {"sqlite", {"TEXT"}},
      {"postgres", {"TIMESTAMP(0)", "TIMESTAMPTZ(3)", "TIMESTAMPTZ"}},
      {"mariadb", {"DATETIME", "TIMESTAMP(3) NULL", "DATETIME(6)"}}};
  for (const std::string& type : types.at(GetParam())) {
    SCOPED_TRACE(type);
    const std::string table = "stamped_" + RandomToken();
    Run(fmt::format("CREATE TABLE {} (id INT, balance INT, updated_at {})", table, type));
    Run("INSERT INTO " + table + " VALUES (1, 0, '2001-01-01 00:00:00')");
    std::string last = "2020";
    for (int i = 0; i < 10; ++i) {
      // From here on, as if the clock had been set back.
      if (i == 5) {
        last = "2037-01-01 00:00:00";
        Run(fmt::format("UPDATE {} SET updated_at = '{}'", table, last));
      }
      ASSERT_OK(UpdateByTimestamp(database, {table, {{"id", 1}}}, {"balance"}, AddOne));
      const std::string stamp = RowOf("SELECT updated_at FROM " + table).Text(0).value();
      EXPECT_LT(std::exchange(last, stamp), stamp);
    }
    EXPECT_LT(last, "2037-01-01 00:00:06");
  }
}

TEST_P(Update, IfNeverOverdraws) {
  Run("UPDATE accounts SET balance = 25");
  std::atomic<int> debits;
  Race(4, [&](Database& own) {
    for (int i = 0; i < 10; ++i) {
      const Status debited =
          UpdateIf(own, Account(), {{"balance", 1, Is::kAtLeast}}, {{"balance", -1, By::kAdding}});
      EXPECT_TRUE(debited ? ++debits : debited.error().code == Code::kConflict);
    }
  });
  EXPECT_EQ(debits, 25);
  EXPECT_EQ(Balance(), 0);
}

TEST_P(Update, IfTellsUnmetFromUnchangedAndMindsNulls) {
  const Assignments same{{"balance", 0}};
  for (const Condition& met : std::vector<Condition>{{"balance", 0},
                                                     {"balance", 1, Is::kLess},
                                                     {"balance", 0, Is::kAtMost},
                                                     {"balance", -1, Is::kMore},
                                                     {"balance", {}, Is::kNotEqual},
                                                     {"note", {}},
                                                     {"note", "paid", Is::kNotEqual}}) {
    ASSERT_OK(UpdateIf(database, Account(), {met}, same)) << met.column;
    EXPECT_FAILS(UpdateIf(database, Account(), {met, {"note", "paid"}}, same), Code::kConflict);
  }
}

TEST_P(Update, LockedKeepsOthersOutUntilTheCallerCommits) {
  Run("BEGIN");
  std::future<Status> other;
  ASSERT_OK(UpdateLocked(database, Account(), {"balance"}, [&](const SqlRow& row) {
    other = std::async(std::launch::async, [&] { return Credit(second, 10); });
    EXPECT_EQ(other.wait_for(200ms), std::future_status::timeout);
    return AddOne(row);
  }));
  Run("COMMIT");
  ASSERT_OK(other.get());
  EXPECT_EQ(Balance(), 11);
}

TEST_P(Update, FencedRefusesOnlyAnOlderToken) {
  ASSERT_OK(FencedWrite(database, Account(), 5, {{"balance", 1}}));
  ASSERT_OK(FencedWrite(database, Account(), 5, {{"balance", 1}}));
  ASSERT_OK(FencedWrite(database, Account(), 5, {{"balance", 2}}));
  ASSERT_OK(FencedWrite(second, Account(), int64_t{1} << 60, {}));
  EXPECT_FAILS(FencedWrite(database, Account(), 5, {{"balance", 3}}), Code::kConflict, "older");
  EXPECT_EQ(Balance(), 2);
}

TEST_P(Update, ChangesNothingUnlessTheKeyNamesOneRow) {
  Run("INSERT INTO accounts (id, balance) VALUES (2, 0)");
  for (const auto& [row, code] : {std::pair(RowKey{"accounts", {{"id", 3}}}, Code::kNotFound),
                                  std::pair(RowKey{"accounts", {{"balance", 0}}}, Code::kInvalid),
                                  std::pair(RowKey{"accounts", {}}, Code::kInvalid)}) {
    EXPECT_FAILS(UpdateByVersion(database, row, {"balance"}, AddOne), code, "key");
    EXPECT_FAILS(UpdateByTimestamp(database, row, {"balance"}, AddOne), code, "key");
    EXPECT_FAILS(UpdateLocked(database, row, {"balance"}, AddOne), code, "key");
    EXPECT_FAILS(UpdateIf(database, row, {{"version", 0}}, {{"balance", 1}}), code, "key");
    EXPECT_FAILS(FencedWrite(database, row, 1, {{"balance", 1}}), code, "key");
  }
  EXPECT_EQ(Number("SELECT MAX(balance) FROM accounts"), 0);
}

TEST_P(Update, TakesNamesAndValuesAsTheyAre) {
  const std::string odd = "a\"b`c?' {0} --";
  const std::string quoted =
      GetParam() == "mariadb" ? R"(`a"b``c?' {0} --`)" : R"("a""b`c?' {0} --")";
  Run("CREATE TABLE " + quoted + " (" + quoted + " VARCHAR(30), updated_at BIGINT DEFAULT 0)");
  Run("INSERT INTO " + quoted + " (" + quoted + ") VALUES ('x')");
  ASSERT_OK(UpdateByTimestamp(database, {odd, {{odd, "x"}}}, {odd}, [&](const SqlRow& row) {
    return Assignments{{odd, *row.Text(0) + odd}};
  }));
  EXPECT_EQ(RowOf("SELECT * FROM " + quoted).Text(0), "x" + odd);
}

TEST_P(Update, NamesTheFieldThatIsWrong) {
  const auto by_version = [&](const RowKey& row, const std::string& read, std::string_view column,
                              int attempts) {
    return UpdateByVersion(database, row, {read}, AddOne, column, attempts);
  };
  EXPECT_FAILS(by_version({"a.", Account().key}, "id", "version", 1), Code::kInvalid, "'table'");
  EXPECT_FAILS(by_version(Account(), std::string(64, 'c'), "version", 1), Code::kInvalid, "'read'");
  EXPECT_FAILS(by_version(Account(), "id", "fence", 1), Code::kInvalid, "'column'");
  EXPECT_FAILS(by_version(Account(), "id", "balance", 1), Code::kInvalid, "'assignments'");
  EXPECT_FAILS(by_version(Account(), "id", "version", 0), Code::kInvalid, "'attempts'");
  Run("UPDATE accounts SET note = 'soon', updated_at = 1700000000");
  for (const char* column : {"note", "updated_at", "fence"}) {
    EXPECT_FAILS(UpdateByTimestamp(database, Account(), {"id"}, AddOne, column), Code::kInvalid,
                 "'column'");
  }
  EXPECT_FAILS(UpdateIf(database, Account(), {}, {{"id", 1}}), Code::kInvalid, "'preconditions'");
  EXPECT_FAILS(FencedWrite(database, Account(), 0, {}), Code::kInvalid, "'token'");
}

}  // namespace
}  // namespace settle::test
