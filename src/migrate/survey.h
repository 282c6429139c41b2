#pragma once

#include <span>

#include "migrate/link.h"
#include "migrate/source.h"

namespace settle::migrate {

// By skipped name, which of "broker", "topic" and "group" RocketMQ has of that name.
using SkipMatches = std::map<std::string, Names>;

// Looks at every broker that the first name server to answer knows. It leaves out the brokers,
// topics and groups that are `skipped`.
Result<Source> Survey(Link& link, std::span<const HostPort> name_servers, const Names& skipped,
                      SkipMatches& matches);

// A phrase for each group of consumers or producers that is connected.
Result<Names> FindClients(Link& link, const Source& source, const Names& ignored_producers);

}  // namespace settle::migrate
