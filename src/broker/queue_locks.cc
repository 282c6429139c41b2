#include "broker/queue_locks.h"

#include <string>

#include "broker/names.h"

namespace settle::broker {

Result<std::vector<QueueId>> LockQueues(const Decision& decision, const Group& group,
                                        std::string_view client_id, std::vector<QueueId> queues) {
  SETTLE_TRY(CheckClientId(client_id));
  std::erase_if(queues, [&](QueueId queue) {
    const std::string* holder = FindIn(group.lock_holders, queue);
    return holder != nullptr && *holder != client_id;
  });
  if (!queues.empty()) {
    decision.journal.Record(QueuesLocked{group.id, std::string(client_id), queues});
  }
  return queues;
}

std::vector<QueueId> UnlockQueues(const Decision& decision, const Group& group,
                                  std::string_view client_id, std::vector<QueueId> queues) {
  std::erase_if(queues, [&](QueueId queue) {
    const std::string* holder = FindIn(group.lock_holders, queue);
    return holder == nullptr || *holder != client_id;
  });
  if (!queues.empty()) decision.journal.Record(QueuesUnlocked{group.id, queues});
  return queues;
}

}  // namespace settle::broker
