#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace settle::remoting {

// The text of one value in a body. It is not always JSON, because RocketMQ's maps have numbers and
// objects for keys. It has no spaces, because the Go client splits some bodies by hand.
// A value stops growing once it is too large for a frame, and so can never be sent.
class Json {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(bool flag) : text_(flag ? "true" : "false") {}
  Json(std::integral auto number) : text_(std::to_string(number)) {}
  Json(double number);
  // NOLINTEND(google-explicit-constructor)

  static Json Object(std::initializer_list<std::pair<Json, Json>> members = {});
  static Json Array(std::initializer_list<Json> elements = {});
  static Json Verbatim(std::string_view text);

  static Json ArrayOf(const auto& elements) {
    Json array = Array();
    for (const auto& element : elements) array.Add(element);
    return array;
  }

  // For an object, and for an array.
  void Set(const Json& key, const Json& value) { Append(key.text_ + ':' + value.text_); }
  void Add(const Json& element) { Append(element.text_); }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  Json() = default;
  void Append(std::string_view part);

  std::string text_;
};

// A MessageQueue, which keys many maps.
Json QueueJson(std::string_view broker, std::string_view topic, int number);

}  // namespace settle::remoting
