#include <boost/json/parse.hpp>

#include <algorithm>

#include "base/check.h"
#include "callback/form.h"

// Whatever a body holds, it cannot add a field of its own.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view body(reinterpret_cast<const char*>(data), size);
  const auto form = settle::callback::FormOf(body);
  if (!form) return 0;
  boost::json::error_code fault;
  SETTLE_CHECK(boost::json::parse(body, fault).is_object());
  SETTLE_CHECK(form->empty() ||
               std::ranges::count(*form, '=') == std::ranges::count(*form, '&') + 1);
  return 0;
}
