#include "cli/command_line.h"

#include <gmock/gmock.h>

#include <sstream>

#include "cli/commands.h"
#include "cli/options.h"

namespace settle::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

struct CommandLine : testing::Test {
  int Type(const std::vector<std::string>& arguments) {
    const Command send{.name = "send",
                       .footer = "Examples: settle topic send",
                       .options = {CountOption("--count", count, "How many"),
                                   SecondsOption("--wait", wait, "How long"),
                                   SwitchOption("--json", json, "As JSON")},
                       .prepare = [this] { return prepared; },
                       .run =
                           [this] {
                             ran = true;
                             return outcome;
                           }};
    const Command run{
        .name = "run",
        .arguments = {{"NAME", "", AppendText(words)}, {"COMMAND...", "", AppendText(words)}},
        .options = {Required({"--as", "USER", "", AppendText(words)})},
        .run_for_status = [] { return 42; }};
    const Command program{
        .name = "settle",
        .subcommands = {
            {.name = "topic", .subcommands = {send, run}}, ServeCommand(), BenchCommand()}};
    out.str("");
    errors.str("");
    return RunCommandLine(program, arguments, out, errors);
  }

  void ExpectUsageError(const std::vector<std::string>& arguments, const std::string& message) {
    EXPECT_EQ(Type(arguments), kExitUsage) << message;
    EXPECT_THAT(errors.str(), StartsWith("settle: " + message));
    EXPECT_EQ(std::ranges::count(errors.str(), '\n'), 1);
    EXPECT_FALSE(ran);
  }

  uint8_t count = 7;
  double wait = 0;
  bool json = false;
  std::vector<std::string> words;
  Status prepared;
  Status outcome;
  bool ran = false;
  std::ostringstream out;
  std::ostringstream errors;
};

TEST_F(CommandLine, SetsOptionsThenRuns) {
  EXPECT_EQ(Type({"topic", "send", "--count", "1", "--wait=0.5", "--json", "--count", "255"}), 0);
  EXPECT_TRUE(ran);
  EXPECT_EQ(count, 255);
  EXPECT_EQ(wait, 0.5);
  EXPECT_TRUE(json);

  EXPECT_EQ(Type({"topic", "send", "--json=false"}), 0);
  EXPECT_FALSE(json);
}

TEST_F(CommandLine, TakesArgumentsByPlaceAndLeavesThoseAfterDashesAlone) {
  EXPECT_EQ(Type({"topic", "run", "send", "--as=a", "--as=b", "--", "ls", "--help", "--", ""}), 42);
  EXPECT_THAT(words, testing::ElementsAre("send", "ls", "--help", "--", "", "a", "b"));

  ExpectUsageError({"topic", "run", "--as=a", "name"}, "COMMAND... is missing");
  ExpectUsageError({"topic", "run", "name", "ls"}, "--as is missing");
  ExpectUsageError({"topic", "run", "name", "ls", "-l"}, "unknown option '-l'");
  ExpectUsageError({"topic", "send", "--", "more"}, "unexpected 'more'");
}

TEST_F(CommandLine, PrintsHelpAndVersionWithoutRunning) {
  EXPECT_EQ(Type({"topic", "send", "--help"}), 0);
  EXPECT_THAT(out.str(), AllOf(HasSubstr("How many (default: 7)"), HasSubstr("Examples:")));
  EXPECT_EQ(Type({"--version"}), 0);
  EXPECT_THAT(out.str(), testing::MatchesRegex("settle [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  EXPECT_FALSE(ran);
}

TEST_F(CommandLine, NamesEachMistakeInOneLine) {
  ExpectUsageError({}, "a command is missing");
  ExpectUsageError({"topic"}, "a command is missing");
  ExpectUsageError({"server"}, "unknown command 'server'; the nearest is 'serve'");
  ExpectUsageError({"serve", "--prot-offset=1"},
                   "unknown option '--prot-offset'; the nearest is '--port-offset'");
  ExpectUsageError({"serve", "bench"}, "unexpected 'bench'");
  ExpectUsageError({"serve", "--port-offset", "-9000"}, "--port-offset is '-9000', but must be");
  ExpectUsageError({"serve", "--data", ""}, "--data is '', but must be");
  ExpectUsageError({"topic", "send", "--count"}, "--count");
  ExpectUsageError({"topic", "send", "--json=maybe"}, "--json is 'maybe'");
}

TEST_F(CommandLine, ReadsNumbersStrictly) {
  for (const char* text : {"256", "-1", "1k", "0x10", "1.0", " 1"}) {
    ExpectUsageError({"topic", "send", "--count", text}, "--count is '");
  }
  for (const char* text : {"-1", "nan", "inf", "1s", "1,5", "99999999999"}) {
    ExpectUsageError({"topic", "send", "--wait", text}, "--wait is '");
  }
}

TEST_F(CommandLine, TellsBadSettingsFromFailuresAtRunTime) {
  prepared = Fail(Code::kInvalid, "two\nlines");
  ExpectUsageError({"topic", "send"}, "two\\x0Alines");

  prepared = {};
  outcome = Fail(Code::kIo, "the disk failed");
  EXPECT_EQ(Type({"topic", "send"}), kExitFailure);
  EXPECT_EQ(errors.str(), "settle: the disk failed\n");
}

}  // namespace
}  // namespace settle::cli
