#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace settle::cluster {

struct EtcdOptions {
  std::vector<std::string> urls;
  std::filesystem::path ca_file;
  std::filesystem::path certificate_file;  // With its key, or neither.
  std::filesystem::path key_file;
  std::string user;  // With its password, or neither.
  std::string password;
  std::string cluster;  // Its keys are under /settle/CLUSTER/.
};

}  // namespace settle::cluster
