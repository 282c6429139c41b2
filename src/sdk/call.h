#pragma once

#include <utility>

#include "base/result.h"
#include "sdk/connection.h"
#include "wire/frame.h"

// Typed requests. Each is a struct that owns none of its bytes, with:
//   Reply    what a successful call gives
//   Write()  which puts the request on a connection
//   Read()   which decodes any reply, failing with kCorrupt if it is malformed

namespace settle::sdk {

// Makes the request, and later calls done(Result<Request::Reply>). Any views in the reply last for
// that call. Nothing is allocated for a `done` that captures at most two pointers.
template <typename Request, typename Done>
void Call(Connection& connection, const Request& request, Done done) {
  request.Write(connection, [done = std::move(done)](const Result<wire::Frame>& reply) {
    done(reply.and_then(Request::Read));
  });
}

// For Read(): fails unless the result code is 0, giving the code and the server's remark.
Status ExpectSuccess(const wire::Header& reply);

// For Read(): `reading` is a FieldReader's status.
Status ExpectWellFormed(const Status& reading);

}  // namespace settle::sdk
