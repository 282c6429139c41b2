#pragma once

#include "remoting/call.h"

// Each of these is a Handler. requests.cc says which codes it serves.
namespace settle::remoting {

// send.cc
Status HandleSend(Call& call);

// reply.cc
Status HandleSendReply(Call& call);

// end_transaction.cc
Status HandleEndTransaction(Call& call);

// recall.cc
Status HandleRecall(Call& call);

// pop.cc
Status HandlePop(Call& call);

// receipts.cc
Status HandleAck(Call& call);
Status HandleChangeInvisibleTime(Call& call);

// assignment.cc
Status HandleQueryAssignment(Call& call);
Status HandleSetConsumeMode(Call& call);

// pull.cc
Status HandlePull(Call& call);

// send_back.cc
Status HandleSendBack(Call& call);

// group_offsets.cc
Status HandleCommitOffset(Call& call);
Status HandleQueryOffset(Call& call);

// queue_offsets.cc
Status HandleMinOffset(Call& call);
Status HandleMaxOffset(Call& call);
Status HandleSearchOffset(Call& call);
Status HandleEarliestStoreTime(Call& call);

// find_messages.cc
Status HandleFindMessages(Call& call);
Status HandleViewMessage(Call& call);

// membership.cc
Status HandleHeartbeat(Call& call);
Status HandleUnregister(Call& call);
Status HandleListMembers(Call& call);
Status HandleCheckFilter(Call& call);

// queue_locks.cc
Status HandleLockQueues(Call& call);
Status HandleUnlockQueues(Call& call);

// routes.cc
Status HandleRoute(Call& call);
Status HandleClusterInfo(Call& call);
Status HandleWipeWritePerm(Call& call);
Status HandleAddWritePerm(Call& call);

// topics.cc
Status HandlePutTopic(Call& call);
Status HandlePutTopics(Call& call);
Status HandleDeleteTopic(Call& call);
Status HandleDeleteRoute(Call& call);
Status HandleTopicConfig(Call& call);
Status HandleTopicConfigs(Call& call);

// groups.cc
Status HandlePutGroup(Call& call);
Status HandlePutGroups(Call& call);
Status HandleDeleteGroup(Call& call);
Status HandleGroupConfig(Call& call);
Status HandleGroupConfigs(Call& call);

// lists.cc
Status HandleListTopics(Call& call);
Status HandleListSystemTopics(Call& call);
Status HandleListTopicsOfGroup(Call& call);
Status HandleListReaders(Call& call);

// topic_status.cc
Status HandleTopicStatus(Call& call);

// progress.cc
Status HandleGroupProgress(Call& call);
Status HandleAllProgress(Call& call);

// reset_offsets.cc
Status HandleResetOffsets(Call& call);

// clients.cc
Status HandleConsumerConnections(Call& call);
Status HandleProducerConnections(Call& call);
Status HandleListProducers(Call& call);

// relays.cc
Status HandleConsumerStatus(Call& call);
Status HandleConsumeDirectly(Call& call);
Status HandleMemberOffsets(Call& call);

// broker_status.cc
Status HandleBrokerStatus(Call& call);

// traffic.cc
Status HandleTraffic(Call& call);

// server_config.cc
Status HandleBrokerConfig(Call& call);
Status HandleNameServerConfig(Call& call);

// registry.cc
Status HandlePutRegistryEntry(Call& call);
Status HandleDeleteRegistryEntry(Call& call);
Status HandleRegistryEntry(Call& call);
Status HandleRegistryEntries(Call& call);

// refusals.cc
Status RefuseUnserved(Call& call);

}  // namespace settle::remoting
