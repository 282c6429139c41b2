#pragma once

#include <string>

#include "http/call.h"

namespace settle::http {

// What the audit trail keeps of whoever asks for something.
struct Signature {
  std::string actor;  // Who they say they are, or else their address.
  std::string note;
};

// Reads the fields, of which there may be no others.
Result<Signature> ReadSignature(Call& call);

}  // namespace settle::http
