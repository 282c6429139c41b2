#pragma once

#include <set>
#include <string>

#include "base/result.h"

// Certificates for a server that has been given none.
namespace settle::net {

// Both are in PEM. Those that vouch for the certificate may follow it.
struct Identity {
  std::string certificate;
  std::string key;
};

// A new authority, which lasts for decades.
Identity MakeAuthority();

// A new key, and its certificate for these names and numeric addresses, which lasts a year.
Result<Identity> IssueCertificate(const Identity& authority, const std::set<std::string>& hosts);

// This machine's name, "localhost", and the address of each of its interfaces.
std::set<std::string> OwnHosts();

}  // namespace settle::net
