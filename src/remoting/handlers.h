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

// topics.cc
Status HandlePutTopic(Call& call);

}  // namespace settle::remoting
