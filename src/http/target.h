#pragma once

#include <boost/container/small_vector.hpp>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace settle::http {

// What a request names, decoded.
struct Target {
  std::string_view authority;  // Only a request meant for a proxy has one.
  boost::container::small_vector<std::string, 6> path;
  std::vector<std::pair<std::string, std::string>> query;

  static Result<Target> Parse(std::string_view text);
};

}  // namespace settle::http
