#pragma once

#include <memory>

#include "base/result.h"
#include "http_client/request.h"

namespace settle::http_client {

// Makes one request at a time, and keeps the connection for the next. Only Interrupt() is
// thread-safe.
class Client {
 public:
  // Certificates are checked against the authorities in `ca_file`, if one is named.
  explicit Client(const std::string& ca_file = {});
  ~Client();

  // Shows servers this certificate. Both files are in PEM.
  void Identify(const std::string& certificate_file, const std::string& key_file);

  // Blocks until there is a reply, of any status. Fails with
  //   kInvalid         if the request is malformed,
  //   kUnavailable     if it was never sent,
  //   kUnknownOutcome  if it may have been, and no whole reply came or the reply was too long.
  // The message does not name the URL.
  Result<Reply> Send(Request request);

  // Makes the Send() in progress, and every later one, fail at once.
  void Interrupt();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace settle::http_client
