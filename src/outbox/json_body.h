#pragma once

#include <string>
#include <string_view>

#include "sql/connection.h"

namespace settle::outbox {

// Makes a JSON object of a row's values. Numbers keep every digit, and bytes become base64.
class JsonBody {
 public:
  Status Add(std::string_view name, const sql::Cell& cell);
  [[nodiscard]] std::string Finish() && { return std::move(text_) + '}'; }

 private:
  std::string text_ = "{";
};

}  // namespace settle::outbox
