#include "broker/recalls.h"

namespace settle::broker {

void RecallConsumers(const Decision& decision, GroupId id) {
  const Group* group = decision.state.groups.Find(id);
  if (group == nullptr) return;
  OffsetsCommitted recalled;
  for (const auto& [queue, progress] : group->progress) {
    if (group->leases.contains(queue)) continue;
    recalled.commits.push_back({id, queue, progress.offset, /*rewound=*/true, /*imposed=*/true});
  }
  if (!recalled.commits.empty()) decision.journal.Record(recalled);
}

}  // namespace settle::broker
