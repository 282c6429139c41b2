#pragma once

#include <cstdint>

namespace settle::wire {

// The release of RocketMQ that Settle answers as: 5.5.1.
constexpr int32_t kVersion = 515;
constexpr const char* kVersionName = "V5_5_1";

constexpr uint16_t kNameServerPort = 9876;
constexpr uint16_t kBrokerPort = 10911;
// Clients on the "VIP channel" dial this far below the broker's port.
constexpr uint16_t kVipPortDistance = 2;

enum class RequestCode : int32_t {
  kSend = 10,
  kPull = 11,
  kFindMessages = 12,
  kQueryOffset = 14,
  kCommitOffset = 15,
  kPutTopic = 17,
  kPutTopics = 18,
  kTopicConfigs = 21,
  kBrokerConfig = 26,
  kBrokerStatus = 28,
  kSearchOffset = 29,
  kMaxOffset = 30,
  kMinOffset = 31,
  kEarliestStoreTime = 32,
  kViewMessage = 33,
  kHeartbeat = 34,
  kUnregister = 35,
  kSendBack = 36,
  kEndTransaction = 37,
  kListMembers = 38,
  kCheckTransaction = 39,
  kMembersChanged = 40,
  kLockQueues = 41,
  kUnlockQueues = 42,
  kAllOffsets = 43,
  kDelayOffsets = 45,
  kCheckFilter = 46,
  kTimerCheckpoint = 60,
  kPutRegistryEntry = 100,
  kRegistryEntry = 101,
  kDeleteRegistryEntry = 102,
  kRoute = 105,
  kClusterInfo = 106,
  kPutGroup = 200,
  kGroupConfigs = 201,
  kTopicStatus = 202,
  kConsumerConnections = 203,
  kProducerConnections = 204,
  kWipeWritePerm = 205,
  kListTopics = 206,
  kDeleteGroup = 207,
  kGroupProgress = 208,
  kDeleteTopic = 215,
  kDeleteRoute = 216,
  kRegistryEntries = 219,
  kResetClientOffsets = 220,
  kClientOffsets = 221,
  kResetOffsets = 222,
  kMemberOffsets = 223,
  kListClusterTopics = 224,
  kPutGroups = 225,
  kListReaders = 300,
  kListSystemTopics = 304,
  kListBrokerSystemTopics = 305,
  kConsumerStatus = 307,
  kConsumeDirectly = 309,
  kSendShort = 310,
  kTraffic = 315,
  kAllProgress = 317,
  kNameServerConfig = 319,
  kSendBatch = 320,
  kSendReply = 324,
  kSendReplyShort = 325,
  kPushReply = 326,
  kAddWritePerm = 327,
  kListProducers = 328,
  kListTopicsOfGroup = 343,
  kTopicConfig = 351,
  kGroupConfig = 352,
  kLitePull = 361,
  kRecall = 370,
  kQueryAssignment = 400,
  kSetConsumeMode = 401,
  kConsumeModes = 402,
  kPop = 200050,
  kAck = 200051,
  kChangeInvisibleTime = 200053,
};

// 10, 11 and 12 are missing on purpose: they report a failure, yet clients take them as "stored".
enum class ResultCode : int32_t {
  kSuccess = 0,
  kSystemError = 1,
  kUnsupported = 3,
  kIllegalMessage = 13,
  kUnavailable = 14,
  kNoPermission = 16,
  kNoTopic = 17,
  kNoNewMessage = 19,
  kPullAgain = 20,
  kOffsetMoved = 21,
  kNotFound = 22,
  kBadFilter = 23,
  kNoSubscription = 24,
  kStaleSubscription = 25,
  kNoGroup = 26,
  kBadParameter = 29,
  kConsumerOffline = 206,
  kConsumerTimedOut = 207,
  kNoMessage = 208,
  kPollingTimedOut = 210,
  kIllegalOperation = 604,
};

// The bits of a pull's sysFlag.
constexpr int32_t kPullCommitsOffset = 1;
constexpr int32_t kPullMayWait = 2;
constexpr int32_t kPullHasExpression = 4;
constexpr int32_t kPullHasClassFilter = 8;

}  // namespace settle::wire
