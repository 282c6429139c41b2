#pragma once

#include "migrate/source.h"
#include "migrate/target.h"

// Topics and groups, as Settle is to have them.
namespace settle::migrate {

// Each queue of each broker becomes a queue of one topic. Those that are written come first, in
// order of broker, which is how producers list them: so an ordering key keeps its queue. A queue
// that Settle has already keeps its number.
// Fails, naming every cause, if some topic cannot be copied as it is.
Result<std::vector<wire::ImportedTopic>> PlanTopics(const Source& source, const Target& target);

// Requires: Settle has the topics of that plan.
std::vector<wire::ImportedGroup> PlanGroups(const Source& source, Target& target);

Status PostTopics(api_client::Client& settle, const std::vector<wire::ImportedTopic>& topics);
Status PostGroups(api_client::Client& settle, const std::vector<wire::ImportedGroup>& groups);

}  // namespace settle::migrate
