#include "http/target.h"

#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include <algorithm>

#include "base/text.h"

namespace settle::http {

Result<Target> Target::Parse(std::string_view text) {
  namespace urls = boost::urls;
  Target target;
  // Most need no decoding, and the full grammar is slow.
  constexpr auto kPlain = urls::unreserved_chars + '/';
  if (text.starts_with('/') && !text.ends_with('/') && std::ranges::all_of(text, kPlain)) {
    for (text.remove_prefix(1); !text.empty();) target.path.emplace_back(TakeUntil(text, "/"));
    return target;
  }

  const auto url =
      text.starts_with('/') ? urls::parse_origin_form(text) : urls::parse_absolute_uri(text);
  if (!url) {
    return Fail(
        Code::kInvalid,
        "the request's target is not a valid URL; percent-encode the names and values in it");
  }
  if (url->has_authority()) target.authority = std::string_view(url->encoded_host_and_port());
  for (const urls::pct_string_view segment : url->encoded_segments()) {
    target.path.push_back(segment.decode());
  }
  const urls::encoding_opts as_in_forms(/*space_as_plus_=*/true);
  for (const urls::param_pct_view& parameter : url->encoded_params()) {
    if (parameter.key.empty() && !parameter.has_value) continue;
    target.query.emplace_back(parameter.key.decode(as_in_forms),
                              parameter.value.decode(as_in_forms));
  }
  return target;
}

}  // namespace settle::http
