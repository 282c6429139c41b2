#include "broker/changes.h"

#include "base/archive.h"

namespace settle::broker {

std::string EncodeChange(const Change& change) { return Encode(change); }
std::optional<Change> DecodeChange(std::string_view bytes) { return Decode<Change>(bytes); }

}  // namespace settle::broker
