#include "migrate/unmatched_keys.h"

#include <boost/algorithm/string/predicate.hpp>

#include <array>

#include "base/text.h"

namespace settle::migrate {
namespace {

struct Advice {
  std::string_view words;  // It is for the keys that contain any of these, in any case.
  std::string_view text;
};

// The first that matches counts.
constexpr auto kAdvice = std::to_array<Advice>({
    {"ThreadPool Threads Semaphore transientStorePool warmMapedFile mappedFileSize mapedFileSize "
     "waitTimeMills osPageCacheBusy ReentrantLock FastFailure SocketSnd SocketRcv",
     "Settle sizes its own threads, files and queues, and slows senders instead of refusing them"},
    {"namesrvAddr fetchNamesrv", "Settle is its own name server"},
    {"brokerClusterName", "clients learn it from routes; set cluster_name if scripts name it"},
    {"brokerName",
     "broadcast consumers keep their offsets under it; set broker_name to it if this is your only "
     "broker, or the first by name"},
    {"brokerId brokerRole brokerIP2 haListen haMaster haSend dLeger controller slave Replicas",
     "RocketMQ's replication settings do not carry over"},
    {"aclEnable authentication authorization initAuth accessKey secretKey",
     "make each account with `settle user add`; see docs/security.md"},
    {"tls", "TLS is on every port; tls_certificate and tls_key name your own files"},
    {"storePath storeCheckpoint abortFile", "everything is under `data`"},
    {"deleteWhen diskMaxUsed diskSpace cleanFile cleanResource destroyMaped redeleteHanged",
     "Settle cleans all the time, and refuses sends on a full disk rather than drop messages"},
    {"flushCommitLog flushConsumeQueue flushInterval syncFlushTimeout commitInterval",
     "`flush` is the only choice"},
    {"defaultTopicQueueNums", "a topic made on first use has 4 queues; see `settle topic create`"},
    {"maxMessageSize", "a body may be up to 4 MiB"},
    {"messageDelayLevel",
     "the levels are RocketMQ's usual 18; use a timer for another delay, and a group's "
     "retry.schedule for other retries"},
    {"timer", "timers are always on, for up to 366 days"},
    {"transactionCheck transactionTimeOut",
     "a transaction is checked after 6 s, then every 30 s, and is parked after 15 checks"},
    {"enablePropertyFilter traceTopicEnable recallMessageEnable messageIndexEnable",
     "that is always on"},
    {"brokerPermission", "use `mqadmin wipeWritePerm`, or a topic's own settings"},
});

std::string_view FindAdvice(auto matches) {
  for (const Advice& advice : kAdvice) {
    for (std::string_view words = advice.words; !words.empty();) {
      if (matches(TakeUntil(words, " "))) return advice.text;
    }
  }
  return {};
}

}  // namespace

std::string_view AdviceFor(std::string_view key) {
  return FindAdvice([key](std::string_view word) { return boost::icontains(key, word); });
}

bool IsWellKnown(std::string_view key) {
  return !FindAdvice([key](std::string_view word) { return key == word; }).empty();
}

}  // namespace settle::migrate
