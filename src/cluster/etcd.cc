#include "cluster/etcd.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <utility>

#include "base/base64.h"
#include "base/text.h"
#include "cluster/timing.h"

namespace settle::cluster {
namespace {

namespace json = boost::json;

// The gateway leaves out whatever is empty, zero or false.
const json::value& At(const json::value& value, std::string_view pointer) {
  static const json::value kNone;
  json::error_code absent;
  const json::value* found = value.find_pointer(pointer, absent);
  return found != nullptr ? *found : kNone;
}

std::string TextAt(const json::value& value, std::string_view pointer) {
  const json::string* text = At(value, pointer).if_string();
  return text != nullptr ? std::string(*text) : "";
}

json::object Comparison(const std::string& root, const Transaction::Entry& entry) {
  const std::string key = ToBase64(root + entry.key);
  if (!entry.value) return {{"key", key}, {"target", "CREATE"}, {"create_revision", "0"}};
  return {{"key", key}, {"target", "VALUE"}, {"value", ToBase64(*entry.value)}};
}

json::object Step(std::string_view kind, json::object request) {
  json::object step;
  step[kind] = std::move(request);
  return step;
}

json::object WriteStep(const std::string& root, const Transaction::Entry& entry,
                       std::string_view lease = "0") {
  json::object request{{"key", ToBase64(root + entry.key)}};
  if (!entry.value) return Step("request_delete_range", std::move(request));
  request.insert({{"value", ToBase64(*entry.value)}, {"lease", lease}});
  return Step("request_put", std::move(request));
}

json::object ReadStep(const std::string& prefix) {
  std::string after = prefix;
  ++after.back();
  return Step("request_range", {{"key", ToBase64(prefix)}, {"range_end", ToBase64(after)}});
}

}  // namespace

Etcd::Etcd(EtcdOptions options, Duration timeout)
    : options_(std::move(options)),
      timeout_(timeout),
      root_(fmt::format("/settle/{}/", options_.cluster)),
      client_(options_.ca_file) {
  if (!options_.key_file.empty()) client_.Identify(options_.certificate_file, options_.key_file);
}

Result<Outcome> Etcd::Run(const Transaction& transaction) {
  for (size_t tried = 1;; ++tried) {
    Result<Outcome> outcome = TryRun(transaction);
    if (outcome) return outcome;
    const std::string& url = options_.urls[std::exchange(url_, (url_ + 1) % options_.urls.size())];
    token_.clear();
    if (tried == options_.urls.size()) {
      return Fail(Code::kUnavailable, "etcd at {}: {}", url, outcome.error().message);
    }
  }
}

Result<Outcome> Etcd::TryRun(const Transaction& transaction) {
  if (!options_.user.empty() && token_.empty()) {
    SETTLE_ASSIGN(
        const json::value login,
        Call("auth/authenticate", {{"name", options_.user}, {"password", options_.password}}));
    token_ = TextAt(login, "/token");
  }
  SETTLE_TRY(KeepLease(transaction.leased.has_value()));

  json::array expected;
  json::array if_so;
  json::array otherwise;
  for (const auto& entry : transaction.expected) expected.push_back(Comparison(root_, entry));
  for (const auto& entry : transaction.writes) if_so.push_back(WriteStep(root_, entry));
  for (json::array* steps : {&if_so, &otherwise}) {
    if (transaction.leased) steps->push_back(WriteStep(root_, *transaction.leased, lease_));
    if (transaction.prefix) steps->push_back(ReadStep(root_ + *transaction.prefix));
  }
  SETTLE_ASSIGN(
      const json::value reply,
      Call("kv/txn", {{"compare", expected}, {"success", if_so}, {"failure", otherwise}}));

  Outcome outcome{.written = At(reply, "/succeeded") == true};
  if (!transaction.prefix) return outcome;
  const size_t last = (outcome.written ? if_so : otherwise).size() - 1;
  const json::value& range = At(reply, fmt::format("/responses/{}/response_range", last));
  if (!range.is_object()) return Fail(Code::kUnavailable, "its answer is not one of etcd's");
  const json::array none;
  const json::array* found = At(range, "/kvs").if_array();
  for (const json::value& entry : found != nullptr ? *found : none) {
    const std::string key = FromBase64(TextAt(entry, "/key")).value_or("");
    if (!key.starts_with(root_ + *transaction.prefix)) continue;
    outcome.values[key.substr(root_.size())] = FromBase64(TextAt(entry, "/value")).value_or("");
  }
  return outcome;
}

// Tied to calls, so that the lease also ends if the caller hangs.
Status Etcd::KeepLease(bool needed) {
  const MonoTime now = SystemClock().Mono();
  if (!lease_.empty() && now - kept_at_ > kLeaseTerm / 8) {
    SETTLE_ASSIGN(const json::value kept, Call("lease/keepalive", {{"ID", lease_}}));
    if (!At(kept, "/result").is_object())
      return Fail(Code::kUnavailable, "it cannot renew a lease");
    if (TextAt(kept, "/result/TTL").empty()) lease_.clear();
    kept_at_ = now;
  }
  if (lease_.empty() && needed) {
    SETTLE_ASSIGN(const json::value granted, Call("lease/grant", {{"TTL", kLeaseTerm / 1s}}));
    lease_ = TextAt(granted, "/ID");
    kept_at_ = now;
  }
  return {};
}

Result<json::value> Etcd::Call(std::string_view path, const json::object& body) {
  http_client::Request request{.method = "POST",
                               .url = fmt::format("{}/v3/{}", options_.urls[url_], path),
                               .body = json::serialize(body),
                               // etcd checks a password slowly, on purpose.
                               .timeout = path.starts_with("auth/") ? 5 * timeout_ : timeout_,
                               .harmless_to_repeat = true};
  if (!token_.empty()) request.headers.push_back({"Authorization", token_});
  SETTLE_ASSIGN(const http_client::Reply reply, client_.Send(std::move(request)));
  json::error_code not_json;
  json::value answer = json::parse(reply.body, not_json);
  if (reply.status == 200 && !not_json) return answer;
  const std::string message = TextAt(answer, "/message");
  return Fail(Code::kUnavailable, "it answered {}: {}", reply.status,
              Quoted(message.empty() ? reply.body : message));
}

}  // namespace settle::cluster
