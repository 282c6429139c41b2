#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "settle/credentials.h"

namespace settle::cli {

// Where a command's credentials come from: the environment, or a file of the same variables. Any
// user of the machine can see a command's arguments, so no option takes a secret.
class CredentialOptions {
 public:
  // This must outlive them.
  std::vector<Option> Options();

  [[nodiscard]] Result<Credentials> Load() const;

 private:
  std::string file_;
  std::string ca_file_;
};

}  // namespace settle::cli
