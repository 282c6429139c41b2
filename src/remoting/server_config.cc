#include "base/durations.h"
#include "broker/names.h"
#include "broker/timers.h"
#include "remoting/handlers.h"

// Settle's settings under RocketMQ's names for them, as Java properties. The exportConfigs of 4.x
// fails if one of those that it wants is missing.
namespace settle::remoting {

Status HandleBrokerConfig(Call& call) {
  const broker::Rules& rules = call.node().ledger.rules();
  std::string text;
  const auto add = [&text](std::string_view name, const auto& value) {
    text += fmt::format("{}={}\n", name, value);
  };
  std::string levels;
  for (int32_t level = 1; level <= broker::kMaxDelayLevel; ++level) {
    levels += DurationText(broker::DelayOfLevel(level)) + ' ';
  }
  add("aclEnable", !call.node().ledger.state().users.empty());
  add("autoCreateSubscriptionGroup", rules.auto_create);
  add("autoCreateTopicEnable", rules.auto_create);
  add("brokerClusterName", rules.cluster);
  add("brokerId", 0);
  add("brokerName", rules.broker);
  add("brokerRole", "ASYNC_MASTER");
  add("defaultTopicQueueNums", broker::kTemplateQueues);
  add("enablePropertyFilter", true);
  add("fileReservedTime", rules.retention / 1h);
  add("filterServerNums", 0);
  add("flushDiskType",
      call.node().ledger.config().store.sync_every_write ? "SYNC_FLUSH" : "ASYNC_FLUSH");
  add("listenPort", call.connection().service().endpoint.port);
  add("maxMessageSize", broker::kMaxBodyBytes);
  add("messageDelayLevel", Trim(levels));
  add("msgTraceTopicName", broker::kTraceTopic);
  add("recallMessageEnable", true);
  add("slaveReadEnable", false);
  add("timerMaxDelaySec", broker::kMaxDelay / 1s);
  add("traceOn", true);
  add("traceTopicEnable", true);
  add("transactionCheckInterval", rules.check_period.count());
  add("transactionCheckMax", rules.max_checks);
  add("transactionTimeOut", rules.first_check_after.count());
  add("useTLS", false);
  call.Reply({}, text);
  return {};
}

Status HandleNameServerConfig(Call& call) {
  call.Reply({}, fmt::format("listenPort={}\norderMessageEnable=true\n",
                             call.connection().local().port()));
  return {};
}

}  // namespace settle::remoting
