#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "settle/database.h"
#include "sql/location.h"

namespace settle::bench {

// A connection used as a careful programmer would use it: through the client library alone, with
// statements prepared once. Any error ends the program.
class ByHand {
 public:
  // Takes C strings, of which the third is bound as bytes, and gives the rows affected.
  using Statement = std::function<uint64_t(std::initializer_list<const char*> values)>;

  static std::unique_ptr<ByHand> Connect(const sql::Location& location);
  virtual ~ByHand() = default;

  // `text` has a `?` for each parameter.
  virtual Statement Prepare(const std::string& text) = 0;

  // The library, on this same connection.
  virtual Database Lend() = 0;
};

}  // namespace settle::bench
