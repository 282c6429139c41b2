#pragma once

#include <map>
#include <string>

namespace settle::cluster {

// What a route says of a topic in one replica group. This is stored: see base/archive.h.
struct Listing {
  int32_t read_queues = 0;
  int32_t write_queues = 0;
  bool readable = true;
  bool writable = true;

  friend bool operator==(const Listing&, const Listing&) = default;
};

using Listings = std::map<std::string, Listing, std::less<>>;

}  // namespace settle::cluster
