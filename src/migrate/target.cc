#include "migrate/target.h"

#include "api_client/members.h"
#include "base/archive.h"
#include "base/base64.h"
#include "base/hash_map.h"
#include "base/text.h"
#include "wire/edited_message.h"
#include "wire/json_body.h"

namespace settle::migrate {
namespace {

Stream StreamIn(const wire::JsonObject& json) {
  const auto number = [&json](std::string_view name) {
    return json.OptionalNumber(name).value_or(0);
  };
  return {.name = json.Text("name"),
          .topic = json.OptionalText("topic"),
          .queue = static_cast<int32_t>(number("queue")),
          .first = number("first"),
          .next = number("next"),
          .messages = static_cast<uint64_t>(number("messages")),
          .last_hash = ParseNumber<uint64_t>(json.Text("last_hash")).value_or(0)};
}

Status CheckStorable(const wire::Message& message) {
  SETTLE_TRY(wire::CheckBody(message.body));
  if (message.body_crc != 0 && message.body_crc != wire::BodyCrc(message.body)) {
    return Fail(Code::kBadMessage, "its body is damaged");
  }
  if (message.properties.size() <= wire::kMaxSentPropertiesBytes) return {};
  return Fail(Code::kBadMessage, "its properties are over {} bytes", wire::kMaxSentPropertiesBytes);
}

}  // namespace

Result<Target> Target::Load(api_client::Client& settle) {
  Target target;
  std::string after;
  for (bool more = true; more;) {
    SETTLE_ASSIGN(const boost::json::value reply,
                  settle.Get(fmt::format("{}?after={}", wire::kImportPath,
                                         http_client::PercentEncoded(after))));
    Status status;
    const wire::JsonObject page(reply, status);
    const std::string phase = page.Text("phase");
    if (phase == "cut") target.phase = Phase::kCut;
    if (phase == "finished") target.phase = Phase::kFinished;
    target.note = FromBase64(page.OptionalText("note")).value_or("");
    for (const wire::JsonObject& listed : page.Objects("streams")) {
      Stream stream = StreamIn(listed);
      after = stream.name;
      target.streams[after] = std::move(stream);
    }
    more = page.Flag("more", false);
    SETTLE_TRY(status);
  }
  return target;
}

Stream* Target::Find(const SourceQueue& queue) {
  Stream* stream = FindIn(streams, queue.Name());
  return stream != nullptr && !stream->topic.empty() ? stream : nullptr;
}

Stream& Target::Use(const std::string& name) {
  return streams.try_emplace(name, Stream{name}).first->second;
}

Result<Duration> Post(api_client::Client& settle, const wire::ImportStep& step) {
  SETTLE_ASSIGN(const boost::json::value reply,
                settle.Call({.method = "POST",
                             .url = std::string(wire::kImportPath),
                             .headers = {{"Content-Type", "application/octet-stream"}},
                             .body = Encode(step),
                             .timeout = 2min}));
  SETTLE_ASSIGN(const int64_t late, api_client::IntegerIn(reply, "late_ms"));
  return Duration(late);
}

Status Shipper::Ship(Stream& stream, const wire::Message& message, const Stream& to,
                     wire::ImportedMessage how) {
  wire::Message moved = message;
  std::optional<wire::EditedMessage> named;
  std::string_view id = wire::FindProperty(message.properties, wire::property::kClientId);
  std::string offset_id;
  if (id.empty()) {
    // That is the id that consumers have seen.
    wire::AppendOffsetId(offset_id, message.store_host, message.position);
    named.emplace(message).Set(wire::property::kClientId, id = offset_id);
    moved = named->message;
  }
  if (skipped_.contains(id)) return {};
  if (const Status storable = CheckStorable(moved); !storable) {
    return Fail(Code::kBadMessage,
                "a message of topic '{}' cannot be copied: {}. To leave it behind, add --skip {}",
                to.topic, storable.error().message, id);
  }
  if (&stream == &to) SETTLE_TRY(PassOver(stream, message.offset));
  moved.topic = to.topic;
  moved.queue = to.queue;
  wire::AppendMessage(how.message, moved);
  return Add(stream, message.offset, IdentityOf(message), std::move(how));
}

Status Shipper::PassOver(Stream& stream, QueueOffset offset) {
  while (stream.next < offset) {
    wire::ImportedMessage stand_in;
    wire::AppendMessage(stand_in.message,
                        {.topic = stream.topic, .queue = stream.queue, .offset = stream.next});
    SETTLE_TRY(Add(stream, stream.next, /*hash=*/0, std::move(stand_in)));
  }
  return {};
}

Status Shipper::Add(Stream& stream, QueueOffset offset, uint64_t hash,
                    wire::ImportedMessage message) {
  constexpr size_t kStepBytes = 2 * kMiB;
  const size_t bytes = message.message.size() + stream.name.size();
  if (bytes_ + bytes > kStepBytes || step_.messages.size() == wire::kMaxImportItems) {
    SETTLE_TRY(Dispatch());
  }
  const auto [place, is_new] = stretches_.try_emplace(&stream, step_.stretches.size());
  if (is_new) step_.stretches.push_back({stream.name, stream.next});
  wire::StreamStretch& stretch = step_.stretches[place->second];
  stream.next = stretch.to = offset + 1;
  stream.last_hash = stretch.last_hash = hash;
  stream.messages += hash != 0 ? 1 : 0;
  stretch.messages += hash != 0 ? 1 : 0;
  step_.messages.push_back(std::move(message));
  bytes_ += bytes;
  return {};
}

Status Shipper::Dispatch() {
  SETTLE_TRY(AwaitPosted());
  if (step_.messages.empty()) return {};
  posted_ = std::async(
      std::launch::async,
      [this, step = wire::ImportStep(std::exchange(step_, {}))] { return Post(settle_, step); });
  stretches_.clear();
  bytes_ = 0;
  return {};
}

Status Shipper::AwaitPosted() {
  if (!posted_.valid()) return {};
  SETTLE_ASSIGN(const Duration late, posted_.get());
  late_ = std::max(late_, late);
  return {};
}

Result<Duration> Shipper::Finish() {
  SETTLE_TRY(Dispatch());
  SETTLE_TRY(AwaitPosted());
  return late_;
}

}  // namespace settle::migrate
