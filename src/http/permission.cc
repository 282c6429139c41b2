#include "http/permission.h"

namespace settle::http {

Status Authorise(Permission permission, Call& call) {
  using Kind = broker::Right::Kind;
  const broker::Caller& caller = call.caller;
  switch (permission) {
    case Permission::kAnyone:
      return {};
    case Permission::kSend:
      return caller.Check(Kind::kSend, call.Part("topic"));
    case Permission::kConsume:
      SETTLE_TRY(caller.Check(Kind::kRead, call.Part("topic")));
      return caller.Check(Kind::kGroup, call.Part("group"));
    case Permission::kTopic:
      return caller.CheckMayLookAt(Kind::kRead, call.Part("topic"));
    case Permission::kGroup:
      return caller.CheckMayLookAt(Kind::kGroup, call.Part("group"));
    case Permission::kLock:
      return call.request.method == "POST" ? caller.Check(Kind::kLock, call.Part("name"))
                                           : caller.CheckMayLookAt(Kind::kLock, call.Part("name"));
    case Permission::kClaim:
      return caller.Check(Kind::kClaim, ReadScope(call.fields));
    case Permission::kMonitor:
      return caller.Check(Kind::kMonitor);
    case Permission::kAdmin:
      break;
  }
  return caller.Check(Kind::kAdmin);
}

std::string_view ReadScope(Fields& fields) {
  const std::string_view scope = fields.OptionalText("scope");
  return scope.empty() ? "default" : scope;
}

}  // namespace settle::http
