#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "settle/result.h"

// What the HTTP API's server and its callers agree on.
namespace settle {

constexpr uint16_t kHttpPort = 9800;

constexpr size_t kMostLinesSent = 1000;  // In one request.

// How an Error crosses the API: `name` is the problem's "code".
struct ApiCode {
  Code code;
  int status;
  std::string_view name;
};

// A code that is not listed is sent as the last one here.
constexpr auto kApiCodes = std::to_array<ApiCode>({
    {Code::kInvalid, 400, "invalid"},
    {Code::kBadMessage, 400, "bad_message"},
    {Code::kBadFilter, 400, "bad_filter"},
    {Code::kForbidden, 403, "forbidden"},
    {Code::kNotFound, 404, "not_found"},
    {Code::kNoTopic, 404, "no_topic"},
    {Code::kNoGroup, 404, "no_group"},
    {Code::kConflict, 409, "conflict"},
    {Code::kMismatch, 422, "mismatch"},
    {Code::kUnsupported, 501, "unsupported"},
    {Code::kUnavailable, 503, "unavailable"},
    {Code::kNoSpace, 507, "no_space"},
    {Code::kCorrupt, 500, "corrupt"},
    {Code::kIo, 500, "internal"},
});

}  // namespace settle
