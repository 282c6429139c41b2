// Runs a script of requests against a real node. Each line is one request: a byte that picks its
// code, then fields as NAME=VALUE; and then the body. Fields that it does not give have values that
// name something real, so that most requests get past their first checks.
//
// If the script starts with "!", the server has users. Requests are then signed by one
// with few rights, unless they bring an AccessKey of their own.

#include <array>

#include "base/check.h"
#include "broker/names.h"
#include "broker/users.h"
#include "net/fake_socket.h"
#include "net/stream_pool.h"
#include "node/fake_client.h"
#include "remoting/requests.h"
#include "wire/fields.h"
#include "wire/signature.h"

namespace settle::remoting {
namespace {

constexpr std::string_view kUsualFields =
    "topic=t;b=t;consumerGroup=g;group=g;groupName=g;producerGroup=p;clientId=c;key=k;queueId=0;e="
    "0;"
    "sysFlag=6;f=0;bornTimestamp=1;g=1;flag=0;h=0;queueOffset=0;offset=0;commitOffset=1;maxNum=8;"
    "maxMsgNums=8;suspendTimeoutMillis=900;delayLevel=1;timestamp=0;beginTimestamp=0;perm=6;"
    "endTimestamp=9999999999999;invisibleTime=500;pollTime=900;initMode=0;readQueueNums=2;"
    "writeQueueNums=2;commitOrRollback=8;commitLogOffset=0;tranStateTableOffset=1800000000000;"
    "extraInfo=0 1800000000000 500 0 0 b 0 0;namespace=n;value=v;brokerName=broker-a;isForce=true;";

constexpr std::string_view kUsualBody =
    R"({"clientID":"c","clientId":"c","consumerGroup":"g","groupName":"g","topic":"t","mode":"POP",)"
    R"("mqSet":[{"topic":"t","queueId":0}],"producerDataSet":[{"groupName":"p"}],)"
    R"("consumerDataSet":[{"groupName":"g","subscriptionDataSet":[{"topic":"t"}]}]})";

// Returns what follows the fields.
std::string_view ReadFields(std::string_view text, std::vector<wire::Field>& fields) {
  while (text.find(';') != std::string_view::npos && fields.size() + 2 < wire::kMaxFields) {
    std::string_view value = TakeUntil(text, ";");
    fields.push_back({TakeUntil(value, "="), value});
  }
  return text;
}

// Stores a few messages, and gives fields that name their positions.
std::string SendSomeMessages(node::FakeClient& client) {
  const auto send = [&client](const node::Properties& properties) {
    return Raw(client.Await(client.Send("t", "body", properties))->positions.front());
  };
  send({{"DELAY", "1"}});
  const uint64_t half = send({{"TRAN_MSG", "true"}, {"PGROUP", "p"}});
  return fmt::format("commitLogOffset={};offset={};", half, send({{"KEYS", "k"}, {"TAGS", "a"}}));
}

constexpr std::string_view kSecret = "the fuzzer's secret";

Status AddUsers(const broker::Decision& decision) {
  using enum broker::Right::Kind;
  SETTLE_TRY(broker::ResetAdmin(decision, "a secret that is not used", {"test"}));
  return broker::AddUser(decision, "app", std::string(kSecret),
                         {{kSend, "t"}, {kRead, "t"}, {kGroup, "g"}}, {"test"});
}

std::string FrameOf(wire::RequestCode code, std::vector<wire::Field> fields, std::string_view body,
                    bool secured) {
  std::string signature;
  if (secured && wire::FieldReader(fields).OptionalText(wire::kAccessKeyField).empty()) {
    const HmacSha1 key{std::string(kSecret)};
    fields.push_back({wire::kAccessKeyField, "app"});
    signature = wire::SignatureOf(key, fields, body);
    fields.push_back({wire::kSignatureField, signature});
  }
  std::string frame;
  wire::AppendFrame(frame, {.code = Raw(code), .fields = fields}, body);
  return frame;
}

bool OnlyPermittedNamesExist(const broker::State& state) {
  const auto permitted_topic = [](const broker::Topic& topic) {
    const std::string& name = topic.config.name;
    return name == "t" || broker::OwnerOfTopic(name) == "g" || broker::IsLeaseRetryTopic(name);
  };
  const auto permitted_group = [](const broker::Group& group) { return group.config.name == "g"; };
  return std::ranges::all_of(state.topics.all(), permitted_topic) &&
         std::ranges::all_of(state.groups.all(), permitted_group);
}

void RunScript(std::string_view script) {
  static const std::vector<wire::RequestCode> kCodes = ServedRequests();
  node::FakeMachine machine;
  machine.config.store.tail_bytes = 1 * kMiB;
  SETTLE_CHECK(machine.Start());
  node::FakeClient client(machine);
  const std::string positions = SendSomeMessages(client);
  const bool secured = script.starts_with('!');
  if (secured) SETTLE_CHECK(client.Await(client.Decide(AddUsers)));
  Service service{machine.node()};
  net::StreamPool pool(machine.loop(), {});
  std::array peers = {net::FakePeer(machine.loop()), net::FakePeer(machine.loop())};
  for (net::FakePeer& peer : peers) {
    pool.Add(std::make_shared<Connection>(pool, peer.Connect(), service));
  }

  for (int count = 0; count < 24 && !script.empty(); ++count) {
    const auto choice = static_cast<uint8_t>(script.front());
    script.remove_prefix(1);
    const wire::RequestCode code = kCodes[choice % kCodes.size()];
    std::vector<wire::Field> fields;
    const std::string_view body = ReadFields(TakeUntil(script, "\n"), fields);
    if (code != wire::RequestCode::kAck && code != wire::RequestCode::kChangeInvisibleTime) {
      ReadFields(positions, fields);
    }
    ReadFields(kUsualFields, fields);
    peers.at(choice / 128).Send(FrameOf(code, fields, body.empty() ? kUsualBody : body, secured));
    // Some requests meet others that are still under way.
    if (count % 3 != 0) machine.Pass(400ms, 400ms);
  }
  machine.Pass(20s, 10s);
  pool.CloseAll();
  machine.RunUntilIdle();
  SETTLE_CHECK(!secured || OnlyPermittedNamesExist(machine.state()));
  SETTLE_CHECK(machine.RecoversSameState());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  RunScript({data, size});
  return 0;
}

}  // namespace settle::remoting
