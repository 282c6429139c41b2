#include "cli/load_settings.h"

#include <gmock/gmock.h>

#include <fstream>

#include "base/hash_map.h"
#include "base/temp_directory.h"

namespace settle::cli {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

struct Loading : testing::Test {
  void WriteConfig(std::string_view text) {
    std::ofstream(config) << text;
    variables["SETTLE_CONFIG"] = config;
  }

  Result<Settings> Load(const Flags& flags = {}) {
    return LoadSettings(flags, [this](const std::string& name) {
      const std::string* value = FindIn(variables, name);
      return value == nullptr ? nullptr : value->c_str();
    });
  }

  std::string Complaint(const Flags& flags = {}) {
    const Result<Settings> settings = Load(flags);
    return settings ? "accepted" : settings.error().message;
  }

  TempDirectory directory;
  std::string config = directory.path() / "settle.toml";
  std::map<std::string, std::string> variables;
};

TEST_F(Loading, DefaultsAreSafe) {
  const Settings settings = Load().value();
  EXPECT_TRUE(settings.bind.IsLoopback());
  EXPECT_EQ(settings.flush, Flush::kSync);
  EXPECT_FALSE(settings.advertise);
}

TEST_F(Loading, ReadsEverySettingFromAFileHoweverItWasSaved) {
  for (const auto& [start, end] : {std::pair("", "\n"), std::pair("\xEF\xBB\xBF", "\r\n")}) {
    std::string text = start;
    for (const char* line :
         {"data = '/srv/支付'", "bind = '::'", "advertise = 'mq:20911'", "port_offset = 1_000",
          "insecure = true", "flush = 'async'  # Risky", "auto_create = false",
          "new_groups_replay_mib = 0", "max_connections = 50"}) {
      text.append(line).append(end);
    }
    WriteConfig(text);

    const Settings settings = Load().value();
    EXPECT_EQ(settings.data, "/srv/支付");
    EXPECT_EQ(settings.bind.IpText(), "::");
    EXPECT_EQ(settings.advertise.value().ToString(), "mq:20911");
    EXPECT_EQ(settings.port_offset, 1000);
    EXPECT_EQ(settings.flush, Flush::kAsync);
    EXPECT_FALSE(settings.auto_create);
    EXPECT_EQ(settings.new_groups_replay_mib, 0U);
    EXPECT_EQ(settings.max_connections, 50U);
  }
}

TEST_F(Loading, FlagBeatsVariableBeatsFile) {
  WriteConfig("port_offset = 1");
  variables["SETTLE_PORT_OFFSET"] = "";
  EXPECT_EQ(Load().value().port_offset, 1);
  variables["SETTLE_PORT_OFFSET"] = "2";
  EXPECT_EQ(Load().value().port_offset, 2);
  EXPECT_EQ(Load({{"--port-offset", "3"}}).value().port_offset, 3);
}

TEST_F(Loading, ConfigFlagBeatsItsVariable) {
  WriteConfig("port_offset = 1");
  variables["SETTLE_CONFIG"] = "missing.toml";
  EXPECT_EQ(Load({{"--config", config}}).value().port_offset, 1);
}

TEST_F(Loading, IgnoresTheVariablesThatKubernetesAdds) {
  variables = {{"SETTLE_PORT", "tcp://settle:9876"}, {"SETTLE_SERVICE_PORT", "9876"}};
  EXPECT_EQ(Complaint(), "accepted");
}

TEST_F(Loading, OnlyDataInTheFileIsRelativeToTheFile) {
  WriteConfig("");
  EXPECT_EQ(Load().value().data, "settle-data");
  WriteConfig("data = 'here'");
  EXPECT_EQ(Load().value().data, directory.path() / "here");
  EXPECT_EQ(Load({{"--data", "there"}}).value().data, "there");
}

TEST_F(Loading, MistakesInTheFileNameTheLineAndTheCure) {
  for (const auto& [line, complaint] : std::map<std::string, std::string>{
           {"portOffset = 1", "unknown key 'portOffset'; the nearest known key is 'port_offset'"},
           {"data_dir = 'a'", "unknown key 'data_dir'; the nearest known key is 'data'"},
           {"[server]", "unknown table 'server'"},
           {"port_offset = '1'", "port_offset has the type string, but must be a whole number"},
           {"port_offset = 1.0", "port_offset has the type floating-point, but must be"},
           {"insecure = 1", "insecure has the type integer, but must be true or false"},
           {"bind = ['::1']", "bind has the type array, but must be text"},
           {"flush = 'SYNC_FLUSH'", "flush is 'SYNC_FLUSH', but must be sync or async"},
           {"data = '~/mq'", "data is '~/mq', but must be"},
           {"flush = sync", "this is not TOML"}}) {
    WriteConfig("# Settle\n" + line + "\n");
    EXPECT_THAT(Complaint(), StartsWith(fmt::format("{}:2: {}", config, complaint)));
  }
}

TEST_F(Loading, SaysWhyAFileCannotBeRead) {
  EXPECT_THAT(Complaint({{"--config", config}}), HasSubstr(config + ": No such file"));
  EXPECT_THAT(Complaint({{"--config", directory.path()}}), HasSubstr("Is a directory"));
}

TEST_F(Loading, ABadVariableIsNamed) {
  variables["SETTLE_INSECURE"] = "yes";
  EXPECT_EQ(Complaint(), "SETTLE_INSECURE is 'yes', but must be true or false");
}

TEST_F(Loading, OnlyLoopbackNeedsNoOptOut) {
  for (const char* ip : {"localhost", "127.0.0.2", "::1", "::ffff:127.0.0.1"}) {
    EXPECT_EQ(Complaint({{"--bind", ip}}), "accepted");
  }
  for (const char* ip : {"0.0.0.0", "::", "192.0.2.1"}) {
    EXPECT_THAT(Complaint({{"--bind", ip}}), HasSubstr("add --insecure"));
    EXPECT_EQ(Complaint({{"--bind", ip}, {"--insecure", "true"}}), "accepted");
  }
  for (const char* text : {"", "mq.example.com", "127.0.0.1:9876"}) {
    EXPECT_THAT(Complaint({{"--bind", text}}), HasSubstr("must be an IP address"));
  }
}

TEST_F(Loading, TheOffsetKeepsEveryPortInRange) {
  for (const char* offset : {"-8080", "54623"}) {
    EXPECT_EQ(Complaint({{"--port-offset", offset}}), "accepted");
  }
  for (const char* offset : {"-8081", "54624", "1e3", ""}) {
    EXPECT_THAT(Complaint({{"--port-offset", offset}}), HasSubstr("from -8080 to 54623"));
  }
}

TEST_F(Loading, TheAdvertisedPortGetsTheOffsetOnlyIfLeftOut) {
  variables["SETTLE_PORT_OFFSET"] = "100";
  EXPECT_EQ(Load({{"--advertise", "mq"}}).value().advertise.value().port, 11011);
  EXPECT_EQ(Load({{"--advertise", "mq:80"}}).value().advertise.value().port, 80);
  for (const char* text : {"0.0.0.0", "mq:0", "tcp://mq:80"}) {
    EXPECT_THAT(Complaint({{"--advertise", text}}), HasSubstr("but must be"));
  }
}

TEST_F(Loading, AnOutboxTakesItsUrlFromTheHighestRankAndTheRestFromTheFile) {
  WriteConfig(R"([outbox.a]
                 url = "sqlite:a.db"
                 [outbox.b]
                 password_file = "secret"
                 table = "payment_msg"
                 topic = "paid"
                 columns = { z = "id", orderId = "order_id" }
                 delete = true)");
  EXPECT_THAT(Complaint(), HasSubstr("[outbox.b] needs a url"));
  variables["SETTLE_OUTBOX"] = "b=mysql://old/pay\nc=sqlite:c.db";

  const auto outboxes = Load({{"--outbox", "b=mysql://new/pay"}}).value().outboxes;
  ASSERT_EQ(outboxes.size(), 3U);
  EXPECT_EQ(outboxes[0].config.database.database, directory.path() / "a.db");
  EXPECT_FALSE(outboxes[0].config.adoption);
  EXPECT_EQ(outboxes[1].config.database.host, "new");
  EXPECT_EQ(outboxes[1].config.database.password_file, directory.path() / "secret");
  EXPECT_EQ(outboxes[1].config.adoption.value().fields.at(1).name, "orderId");
  EXPECT_EQ(outboxes[2].config.database.database, "c.db");
}

TEST_F(Loading, AMistakenOutboxFlagIsNamedWithoutItsPassword) {
  for (const auto& [text, complaint] : std::map<std::string, std::string>{
           {"postgres://app:hunter@db/pay?sslmode=disable", "must be NAME=URL"},
           {"a=oracle://app:hunter@db/pay", "a: the URL must start with"},
           {"a=sqlite:a.db\na=sqlite:b.db", "names 'a' twice"}}) {
    EXPECT_THAT(Complaint({{"--outbox", text}}), StartsWith("--outbox " + complaint));
    EXPECT_THAT(Complaint({{"--outbox", text}}), testing::Not(HasSubstr("hunter")));
  }
}

TEST_F(Loading, AnAdoptedTableMustBeDescribedWhole) {
  const std::string most = "table = 't'\ntopic = 'paid'\ncolumns = ['id', 'state']\n";
  for (const auto& [keys, complaint] : std::map<std::string, std::string>{
           {"tabel = 't'", ":3: unknown key 'tabel'; the nearest known key is 'table'"},
           {"topic = 'paid'", ":1: it has keys for adopting a table"},
           {"table = ''", "table is '', but must be a name"},
           {"columns = 'id'", "columns must be as"},
           {"columns = ['id', 'id']", "names 'id' twice"},
           {most, "exactly one of status_column, sent_at_column and delete"},
           {most + "delete = true\nbody_column = 'b'", "exactly one of columns and body_column"},
           {most + "status_column = 'state'", "writes to 'state'"},
           {most + "status_column = 's'\ndone = false", "must differ from pending"},
           {most + "status_column = 's'\nfailures_column = 'f'", "needs the callback"}}) {
    WriteConfig("[outbox.a]\nurl = 'sqlite:a.db'\n" + keys);
    EXPECT_THAT(Complaint(), HasSubstr(complaint));
  }
  WriteConfig("[outbox]\nurl = 'sqlite:a.db'");
  EXPECT_THAT(Complaint(), HasSubstr(":2: 'url' belongs in a table [outbox.NAME]"));
}

TEST_F(Loading, HttpHostsAreNamesWithNoPort) {
  EXPECT_THAT(Load({{"--http-hosts", "MQ.example, *"}}).value().http_hosts,
              testing::ElementsAre("mq.example", "*"));
  EXPECT_THAT(Complaint({{"--http-hosts", "mq:9800"}}), HasSubstr("with no port"));
}

}  // namespace
}  // namespace settle::cli
