#pragma once

#include <string>

#include "broker/filter.h"
#include "http/call.h"

namespace settle::http {

struct GivenFilter {
  std::string language;
  std::string expression;

  // Reads the fields 'filter' and 'filter_language'.
  static GivenFilter Read(Fields& fields);

  [[nodiscard]] Result<broker::Filter> Compile(node::Node& node) const;
};

}  // namespace settle::http
