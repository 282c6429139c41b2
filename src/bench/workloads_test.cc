#include "bench/workloads.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <functional>
#include <string>
#include <utility>

#include "bench/fake_broker.h"
#include "sdk/fake_server.h"
#include "wire/fields.h"
#include "wire/message.h"

namespace settle::bench {
namespace {

using sdk::FakeServer;
using sdk::Reply;
using testing::HasSubstr;
using wire::Digits;
using wire::RequestCode;
using Fault = FakeBroker::Fault;

constexpr QueueOffset kOldest = 10;
constexpr QueueOffset kEnd = 110;

// Measures a server whose topics have 4 queues, each with offsets from kOldest up to kEnd, and grow
// amply with each send. Sends and pulls go to `script`.
Result<Report> MeasureAgainst(const FakeServer::Script& script, Options options) {
  QueueOffset end = kEnd;
  const FakeServer server([&script, &end](net::Stream& client, const wire::Frame& request) {
    const auto code = RequestCode{request.header.code};
    if (code == RequestCode::kSendShort || code == RequestCode::kSendBatch) end += 32;
    if (code == RequestCode::kRoute) {
      ReplyWithRoute(client, request);
    } else if (code == RequestCode::kMinOffset || code == RequestCode::kMaxOffset) {
      Reply(client, request.header.opaque, 0,
            {{"offset", Digits(code == RequestCode::kMinOffset ? kOldest : end)}});
    } else {
      script(client, request);
    }
  });
  options.name_server = server.address().ToString();
  return Measure(options);
}

// Measures a FakeBroker, after sending it `backlog` messages.
Result<Report> MeasureBroker(Fault fault, Options options, uint64_t backlog = 0) {
  FakeBroker broker(fault);
  const FakeServer server(std::bind_front(&FakeBroker::Serve, &broker));
  options.name_server = server.address().ToString();
  if (backlog > 0) SETTLE_TRY(Measure({.name_server = options.name_server, .count = backlog}));
  return Measure(options);
}

std::string FailureOf(const Result<Report>& report) {
  return report ? "none" : report.error().message;
}

void Acknowledge(net::Stream& client, const wire::Frame& request, int32_t result) {
  Reply(client, request.header.opaque, result, {{"queueOffset", "0"}});
}

FakeServer::Script AlwaysAnswer(int32_t result) {
  return [result](net::Stream& client, const wire::Frame& request) {
    Acknowledge(client, request, result);
  };
}

FakeServer::Script ServeBacklog(QueueOffset skipped = -1) {
  return [skipped](net::Stream& client, const wire::Frame& request) {
    wire::FieldReader fields(request.header.fields);
    wire::Message message{.topic = fields.Text("topic"),
                          .queue = fields.Number<int32_t>("queueId"),
                          .offset = fields.Number<QueueOffset>("queueOffset"),
                          .body = "12345"};
    std::string body;
    for (auto left = fields.Number<int>("maxMsgNums"); left > 0; --left, ++message.offset) {
      if (message.offset != skipped) wire::AppendMessage(body, message);
    }
    Reply(client, request.header.opaque, 0, {{"nextBeginOffset", Digits(message.offset)}}, body);
  };
}

TEST(SendWorkload, SendsExactlyTheCountEvenInBatches) {
  std::atomic<size_t> received = 0;
  const auto count_batch = [&received](net::Stream& client, const wire::Frame& request) {
    received += wire::DecodeBatch(request.body).value().size();
    Acknowledge(client, request, 0);
  };
  const Report report = MeasureAgainst(count_batch, {.batch = 32, .count = 1000}).value();
  EXPECT_EQ(received, 1000);
  EXPECT_EQ(report.messages, 1000);
  EXPECT_EQ(report.body_bytes, 1000 * 1024);
}

TEST(SendWorkload, StopsByItselfWithoutACount) {
  const Report report = MeasureAgainst(AlwaysAnswer(0), {.in_flight = 4, .seconds = 0.1}).value();
  EXPECT_GT(report.messages, 0);
  EXPECT_EQ(report.errors, 0);
}

TEST(SendWorkload, LeavesTheWarmUpOutOfTheReport) {
  std::atomic<size_t> received = 0;
  const auto count = [&received](net::Stream& client, const wire::Frame& request) {
    ++received;
    Acknowledge(client, request, 0);
  };
  EXPECT_EQ(MeasureAgainst(count, {.count = 10, .warm_up = 0.1}).value().messages, 10);
  EXPECT_GT(received, 10);
}

TEST(SendWorkload, CountsOnlyResultZero) {
  const auto by_queue = [](net::Stream& client, const wire::Frame& request) {
    const auto queue = wire::FieldReader(request.header.fields).Number<size_t>("e");
    Acknowledge(client, request, std::array{0, 10, 2, 14}.at(queue));
  };
  const Report report = MeasureAgainst(by_queue, {.in_flight = 1, .count = 100}).value();
  EXPECT_EQ(report.messages, 25);
  EXPECT_EQ(report.errors, 75);
  EXPECT_THAT(report.ToText(), HasSubstr("75 errors, the first being result 10"));
  EXPECT_THAT(report.ToJson(), HasSubstr(R"("errors":75)"));
}

TEST(SendWorkload, FailsIfNothingSucceeds) {
  EXPECT_EQ(FailureOf(MeasureAgainst(AlwaysAnswer(14), {.count = 5})),
            "all 5 requests were refused, the first with result 14");
}

TEST(SendWorkload, FailsIfAcknowledgedMessagesNeverShow) {
  EXPECT_EQ(FailureOf(MeasureBroker(Fault::kLosesMessages, {.count = 8, .timeout = 0.5})),
            "only 6 of 8 acknowledged messages reached their queues");
}

TEST(TransactWorkload, CountsCommitsOnceTheyShow) {
  const Options options = {.workload = "transact", .count = 8};
  EXPECT_EQ(MeasureBroker(Fault::kNone, options).value().messages, 8);
  EXPECT_EQ(FailureOf(MeasureBroker(Fault::kShowsHalfMessages, options)),
            "9 messages reached the queues, but only 8 were committed");
}

TEST(TransactWorkload, GoesByTimeWithoutACount) {
  const Report report =
      MeasureBroker(Fault::kNone, {.workload = "transact", .in_flight = 1, .seconds = 0.1}).value();
  EXPECT_GT(report.messages, 0);
  EXPECT_GT(report.latencies.Percentile(0.5).count(), 0);
}

TEST(TransactWorkload, FailsIfACommitIsLost) {
  EXPECT_EQ(FailureOf(MeasureBroker(Fault::kLosesMessages,
                                    {.workload = "transact", .count = 8, .timeout = 0.5})),
            "only 6 of 8 committed messages reached their queues");
}

TEST(TimerWorkloads, CountEveryTimer) {
  for (const char* workload : {"set-timers", "fire-timers", "lateness"}) {
    const Report report =
        MeasureBroker(Fault::kNone, {.workload = workload, .count = 8, .delay = 0.5}).value();
    EXPECT_EQ(report.messages, 8) << workload;
    EXPECT_EQ(report.errors, 0) << workload;
    EXPECT_GT(report.elapsed.count(), 0) << workload;
  }
}

TEST(TimerWorkloads, FailIfTheServerIgnoresTheTime) {
  for (const char* workload : {"set-timers", "fire-timers", "lateness"}) {
    EXPECT_THAT(FailureOf(MeasureBroker(Fault::kFiresAtOnce, {.workload = workload, .count = 8})),
                HasSubstr("8 timers fired while"));
  }
}

TEST(FilterWorkloads, CountOneMessageInFourOnEachPass) {
  for (const char* workload : {"pull-tag", "pull-sql"}) {
    const Report report =
        MeasureBroker(Fault::kNone, {.workload = workload, .seconds = 0.1}, 4 * 101).value();
    EXPECT_EQ(report.messages % 101, 0);
    EXPECT_EQ(report.errors, 0);
  }
}

TEST(FilterWorkloads, FailUnlessExactlyTheMatchesPass) {
  EXPECT_EQ(FailureOf(MeasureBroker(Fault::kIgnoresFilters, {.workload = "pull-tag"}, 400)),
            "the filter passed 100 of the 100 messages that match, and 300 others");
  EXPECT_THAT(FailureOf(MeasureBroker(Fault::kHidesMatches, {.workload = "pull-sql"}, 400)),
              HasSubstr("of the 100 messages that match, and 0 others"));
}

TEST(SearchWorkload, CountsOnlyRepliesThatHoldTheKey) {
  const Options options = {.workload = "search", .count = 200};
  EXPECT_EQ(MeasureBroker(Fault::kNone, options, 8).value().messages, 200);
  const Report report = MeasureBroker(Fault::kHidesMatches, options, 8).value();
  EXPECT_EQ(report.messages + report.errors, 200);
  EXPECT_THAT(report.first_error, HasSubstr("no message for the key"));
}

TEST(PopWorkload, AcknowledgesEachMessageWithItsHandle) {
  for (const uint32_t in_flight : {1, 50, 256}) {
    const Report report =
        MeasureBroker(Fault::kNone, {.workload = "pop", .in_flight = in_flight}, 301).value();
    EXPECT_EQ(report.messages, 301);
    EXPECT_EQ(report.errors, 0);
  }
}

TEST(PopWorkload, CountsNeitherRepeatsNorRefusedAcknowledgements) {
  EXPECT_THAT(FailureOf(MeasureBroker(Fault::kLeasesTwice, {.workload = "pop"}, 200)),
              HasSubstr("the server returned offset 31"));
  EXPECT_THAT(FailureOf(MeasureBroker(Fault::kRefusesAcknowledgements, {.workload = "pop"}, 8)),
              HasSubstr("all 8 requests were refused"));
}

TEST(ReplayWorkload, ReadsUntilTheTimeIsUp) {
  const Report report =
      MeasureAgainst(ServeBacklog(), {.workload = "replay", .seconds = 0.2, .count = 1}).value();
  EXPECT_GT(report.messages, 1);
  EXPECT_EQ(report.errors, 0);
}

TEST(PullWorkload, ReadsEachQueueOnceWithFewerPullsInFlightThanQueues) {
  const Report report =
      MeasureAgainst(ServeBacklog(), {.workload = "pull", .topics = 2, .in_flight = 3}).value();
  EXPECT_EQ(report.messages, 8 * (kEnd - kOldest));
  EXPECT_EQ(report.body_bytes, 5 * report.messages);
}

TEST(PullWorkload, StopsAtTheCount) {
  for (const uint64_t count : {1, 130}) {
    EXPECT_EQ(MeasureAgainst(ServeBacklog(), {.workload = "pull", .count = count}).value().messages,
              count);
  }
}

TEST(PullWorkload, FailsOnAGapInTheOffsets) {
  EXPECT_THAT(FailureOf(MeasureAgainst(ServeBacklog(50), {.workload = "pull"})),
              HasSubstr("the server returned offset 51"));
}

TEST(PullWorkload, GivesUpOnQueuesThatRefuse) {
  EXPECT_THAT(FailureOf(MeasureAgainst(AlwaysAnswer(16), {.workload = "pull"})),
              HasSubstr("all 4 requests were refused"));
}

TEST(Workloads, FailWhenTheServerHangsUp) {
  const auto hang_up = [](net::Stream& client, const wire::Frame&) { client.Close({}); };
  for (const char* workload : {"send", "pull"}) {
    EXPECT_THAT(FailureOf(MeasureAgainst(hang_up, {.workload = workload})),
                HasSubstr("lost the connection"));
  }
}

TEST(Workloads, NameTheOptionThatIsWrong) {
  const auto failure = [](Options options) {
    return FailureOf(MeasureAgainst(AlwaysAnswer(0), std::move(options)));
  };
  EXPECT_THAT(failure({.workload = "sned"}), HasSubstr("no workload 'sned'"));
  EXPECT_THAT(failure({.workload = "pop", .batch = 33}), HasSubstr("--batch is 33"));
  EXPECT_THAT(failure({.connections = 0}), HasSubstr("--connections is 0"));
  EXPECT_THAT(failure({.seconds = std::nan("")}), HasSubstr("--seconds is nan"));
  EXPECT_THAT(failure({.in_flight = 4096, .body_bytes = 1 << 20}), HasSubstr("--in-flight times"));
}

}  // namespace
}  // namespace settle::bench
