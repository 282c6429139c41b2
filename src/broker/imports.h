#pragma once

#include "broker/decision.h"
#include "wire/import.h"

// Takes over another broker's data. Each step fails with kUnavailable if it is out of date: its
// sender should look at State::imported again.
namespace settle::broker {

constexpr size_t kMaxStreamNameBytes = 512;

// The topics or groups before one that is refused stay.
Status TakeTopics(const Decision& decision, const wire::ImportTopics& step);
Status TakeGroups(const Decision& decision, const wire::ImportGroups& step,
                  const IsOnline& is_online);

// Takes all or none. A queued message keeps its time, unless a later one is stored already. Gives
// the most that any such time had to move.
Result<Duration> TakeMessages(const Decision& decision, const wire::ImportMessages& step);

Status CutImport(const Decision& decision, const wire::CutImport& step);
Status FinishImport(const Decision& decision);
Status ForgetImport(const Decision& decision);

// Fails with kUnavailable while the topic is closed for an import.
Status CheckNotImporting(const Topic& topic);

// Fails with kConflict unless the stream's queue ends where the stream does.
Status CheckInStep(const State& state, std::string_view name, const ImportStream& stream);

}  // namespace settle::broker
