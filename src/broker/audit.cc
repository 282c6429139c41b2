#include "broker/audit.h"

#include "broker/names.h"
#include "wire/edited_message.h"

namespace settle::broker {

Status CheckSignature(const Signature& by) { return CheckNote(by.actor, by.note); }

void Audit(const Decision& decision, const Signature& by, Action action, std::string subject,
           std::string detail) {
  detail.resize(std::min(detail.size(), kMaxNoteBytes));
  decision.journal.Record(Audited{{.at = decision.now,
                                   .action = action,
                                   .actor = by.actor,
                                   .note = by.note,
                                   .subject = std::move(subject),
                                   .detail = std::move(detail)}});
}

std::string NameForAudit(const wire::Message& message) {
  return fmt::format("message {} of topic '{}'",
                     Quoted(wire::FindProperty(message.properties, wire::property::kClientId)),
                     wire::OriginalTopic(message));
}

}  // namespace settle::broker
