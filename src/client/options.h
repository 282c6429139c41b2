#pragma once

#include <string>
#include <vector>

#include "base/address.h"
#include "base/result.h"
#include "settle/consumer.h"
#include "settle/producer.h"

// Checks of the program's options. Each failure is kInvalid, and names the option.
namespace settle::client {

Result<std::vector<HostPort>> ParseNameServers(const std::vector<std::string>& servers);

Status CheckOptions(const ProducerOptions& options);
Status CheckOptions(const ConsumerOptions& options);

}  // namespace settle::client
