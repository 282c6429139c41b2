#include "remoting/json.h"

#include <boost/json/serialize.hpp>

#include "wire/frame.h"

namespace settle::remoting {

Json::Json(std::string_view text) : text_(boost::json::serialize(text)) {}

Json::Json(double number) : text_(fmt::format("{:.5f}", number)) {}

Json Json::Object(std::initializer_list<std::pair<Json, Json>> members) {
  Json object = Verbatim("{}");
  for (const auto& [key, value] : members) object.Set(key, value);
  return object;
}

Json Json::Array(std::initializer_list<Json> elements) {
  Json array = Verbatim("[]");
  for (const Json& element : elements) array.Add(element);
  return array;
}

Json Json::Verbatim(std::string_view text) {
  Json value;
  value.text_ = text;
  return value;
}

void Json::Append(std::string_view part) {
  if (text_.size() > wire::kMaxFrameBytes) return;
  const char closer = text_.back();
  text_.pop_back();
  if (text_.size() > 1) text_ += ',';
  text_ += part;
  text_ += closer;
}

Json QueueJson(std::string_view broker, std::string_view topic, int number) {
  return Json::Object({{"brokerName", broker}, {"queueId", number}, {"topic", topic}});
}

}  // namespace settle::remoting
