#include "http/message_row.h"

#include <array>

#include "base/times.h"
#include "base/utf8.h"
#include "broker/storing.h"
#include "http/message_json.h"
#include "node/places.h"
#include "wire/compression.h"

namespace settle::http {
namespace {

// Empty unless it starts as text. A page has many, so none is inflated far.
std::string PreviewOf(const wire::Message& message) {
  constexpr size_t kPreviewBytes = 200;
  constexpr size_t kLongestCharacter = 4;
  const bool plain = (message.system_flags & wire::kCompressionBits) == 0;
  std::string start(plain ? message.body.substr(0, kPreviewBytes) : "");
  if (!plain) start = wire::PlainBody(message, 32 * kKiB).value_or("").substr(0, kPreviewBytes);
  const size_t valid = Utf8Prefix(start);
  const bool cut_short = start.size() == kPreviewBytes && valid + kLongestCharacter > kPreviewBytes;
  if ((valid < start.size() && !cut_short) || start.find('\0') != std::string::npos) return {};
  return start.substr(0, valid);
}

json::object LabelsAndPlace(const broker::State& state, const wire::StoredMessage& stored,
                            json::storage_ptr memory) {
  constexpr auto kPlaces =
      std::to_array<std::string_view>({"queue", "timer", "transaction", "retry", "dead_letter"});
  constexpr size_t kUsualMembers = 16;
  const wire::Message& message = stored.message;
  json::object shown(kUsualMembers, std::move(memory));
  shown["position"] = std::to_string(Raw(message.position));
  AddLabels(shown, message);
  const node::Place place = node::PlaceOf(state, stored);
  shown["place"] = kPlaces.at(Raw(place.kind));
  SetIfAny(shown, "group", place.group);
  if (stored.queued) {
    shown["queue"] = message.queue;
    shown["offset"] = message.offset;
    if (broker::IsTrimmed(state, stored)) shown["trimmed"] = true;
  }
  shown["bytes"] = message.body.size();
  return shown;
}

}  // namespace

json::object MessageRow(const broker::State& state, const wire::StoredMessage& stored,
                        json::storage_ptr memory) {
  json::object shown = LabelsAndPlace(state, stored, std::move(memory));
  SetIfAny(shown, "preview", PreviewOf(stored.message));
  return shown;
}

json::object WholeMessage(const broker::State& state, const wire::StoredMessage& stored,
                          size_t& body_bytes, json::storage_ptr memory) {
  json::object shown = LabelsAndPlace(state, stored, std::move(memory));
  shown["born_at"] = TimeText(stored.message.born_at);
  shown["born_host"] = stored.message.born_host.ToString();
  shown["failures"] = stored.message.reconsume_count;
  body_bytes += AddContent(shown, stored.message);
  return shown;
}

}  // namespace settle::http
