#include "http_client/client.h"

#include <atomic>
#include <optional>

#include "http_client/transfer.h"

namespace settle::http_client {

struct Client::Parts {
  Multi multi = NewMulti();
  Transfer transfer;
  std::atomic<bool> interrupted = false;

  // Gives nothing if it is interrupted.
  std::optional<CURLcode> Perform() {
    constexpr int kLongestPollMillis = 1000;
    while (!interrupted) {
      int count = 0;
      if (curl_multi_perform(multi.get(), &count) != CURLM_OK) return CURLE_FAILED_INIT;
      if (const CURLMsg* done = curl_multi_info_read(multi.get(), &count)) return done->data.result;
      curl_multi_poll(multi.get(), nullptr, 0, kLongestPollMillis, nullptr);
    }
    return std::nullopt;
  }
};

Client::Client(const std::string& ca_file) : parts_(std::make_unique<Parts>()) {
  if (!ca_file.empty()) {
    curl_easy_setopt(parts_->transfer.handle(), CURLOPT_CAINFO, ca_file.c_str());
  }
}

Client::~Client() = default;

void Client::Identify(const std::string& certificate_file, const std::string& key_file) {
  curl_easy_setopt(parts_->transfer.handle(), CURLOPT_SSLCERT, certificate_file.c_str());
  curl_easy_setopt(parts_->transfer.handle(), CURLOPT_SSLKEY, key_file.c_str());
}

Result<Reply> Client::Send(Request request) {
  Transfer& transfer = parts_->transfer;
  SETTLE_TRY(transfer.Prepare(std::move(request)));
  curl_multi_add_handle(parts_->multi.get(), transfer.handle());
  const std::optional<CURLcode> verdict = parts_->Perform();
  curl_multi_remove_handle(parts_->multi.get(), transfer.handle());
  if (!verdict) return Fail(transfer.FailureCode(), "the request was interrupted");

  SETTLE_ASSIGN(Reply reply, transfer.Finish(*verdict));
  if (reply.cut_short) {
    return Fail(Code::kUnknownOutcome, "the reply is longer than {} bytes", reply.body.size());
  }
  return reply;
}

void Client::Interrupt() {
  parts_->interrupted = true;
  curl_multi_wakeup(parts_->multi.get());
}

}  // namespace settle::http_client
