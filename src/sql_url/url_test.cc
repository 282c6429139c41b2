#include "sql_url/url.h"

#include <gmock/gmock.h>

namespace settle::sql {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(DatabaseUrl, GivesEachPart) {
  const Location where =
      ParseUrl("postgresql://app%40shop:p%2Fw+d@[::1]:6432/pay?options=-c%20x=1&timeout=2s")
          .value();
  EXPECT_EQ(where.password, "p/w+d");
  EXPECT_EQ(where.libpq_options.at("options"), "-c x=1");
  EXPECT_EQ(where.timeout, 2s);
  EXPECT_EQ(where.ToString(), "postgres://app@shop@[::1]:6432/pay");
  EXPECT_EQ(ParseUrl("mariadb://db/pay")->ToString(), "mysql://db/pay");
  EXPECT_EQ(ParseUrl("postgres:///pay?host=/run/postgresql")->socket, "/run/postgresql");
}

TEST(DatabaseUrl, TakesASqlitePathAsItIs) {
  EXPECT_EQ(ParseUrl("sqlite:a b%20?#.db")->database, "a b%20?#.db");
  EXPECT_EQ(ParseUrl("sqlite:///srv/app.db")->database, "/srv/app.db");
}

TEST(DatabaseUrl, VerifiesTlsBeyondThisMachineUnlessToldNotTo) {
  for (const char* url : {"postgres://db.example/pay", "mysql://192.0.2.1/pay",
                          "mysql://localhost/pay?sslrootcert=ca.pem"}) {
    EXPECT_EQ(ParseUrl(url)->sslmode, "verify-full") << url;
  }
  EXPECT_EQ(ParseUrl("mysql://db/pay?sslmode=disable")->sslmode, "disable");
  EXPECT_EQ(ParseUrl("mysql://127.0.0.1/pay")->sslmode, "");
}

TEST(DatabaseUrl, NamesAMistakeAndNeverThePassword) {
  for (const auto& [url, complaint] :
       std::map<std::string, std::string>{{"jdbc:mysql://app:hunter@db/pay", "must start with"},
                                          {"sqlite:", "must name a file"},
                                          {"mysql://app:hunter@db", "/DATABASE"},
                                          {"mysql://app:hunter@db:65536/pay", "port"},
                                          {"mysql://app:hunter@2@db/pay", "%40"},
                                          {"mysql://app:12/hunter@db/pay", "%2F"},
                                          {"mysql://app:12?hunter@db/pay", "%3F"},
                                          {"mysql://app:hunter#@db/pay", "%23"},
                                          {"mysql://app:hunter%00@db/pay", "zero byte"},
                                          {"mysql://db/pay?password=a&hunter", "unknown option"},
                                          {"mysql://db/pay?sslmode=verify-ca", "verify-full"},
                                          {"mysql://db/pay?timeout=5", "timeout from"}}) {
    const Result<Location> where = ParseUrl(url);
    ASSERT_FALSE(where) << url;
    EXPECT_THAT(where.error().message, HasSubstr(complaint)) << url;
    EXPECT_THAT(where.error().message, Not(HasSubstr("hunter")));
  }
}

}  // namespace
}  // namespace settle::sql
