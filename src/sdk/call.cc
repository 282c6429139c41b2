#include "sdk/call.h"

#include "base/text.h"
#include "wire/codes.h"

namespace settle::sdk {
namespace {

Code ToCode(wire::ResultCode result) {
  switch (result) {
    case wire::ResultCode::kSystemError:
      return Code::kUnknownOutcome;
    case wire::ResultCode::kBadFilter:
      return Code::kBadFilter;
    case wire::ResultCode::kNotFound:
      return Code::kNotFound;
    case wire::ResultCode::kIllegalOperation:
      return Code::kConflict;
    case wire::ResultCode::kUnsupported:
      return Code::kUnsupported;
    case wire::ResultCode::kIllegalMessage:
      return Code::kBadMessage;
    case wire::ResultCode::kNoPermission:
      return Code::kForbidden;
    case wire::ResultCode::kNoTopic:
      return Code::kNoTopic;
    case wire::ResultCode::kNoGroup:
      return Code::kNoGroup;
    case wire::ResultCode::kBadParameter:
      return Code::kInvalid;
    default:
      return Code::kUnavailable;
  }
}

}  // namespace

Status ExpectSuccess(const wire::Header& reply) {
  const auto result = wire::ResultCode{reply.code};
  if (result == wire::ResultCode::kSuccess) return {};
  return Fail(ToCode(result), "result {}{}{}", reply.code, reply.remark.empty() ? "" : ": ",
              EscapeControls(reply.remark));
}

Status ExpectWellFormed(const Status& reading) {
  if (reading) return {};
  return Fail(Code::kCorrupt, "a malformed reply: {}", reading.error().message);
}

}  // namespace settle::sdk
