#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/time.h"
#include "cluster/etcd_options.h"
#include "outbox/config.h"

namespace settle::cli {

enum class Flush : uint8_t { kSync, kAsync };

// What may come without TLS.
enum class Plaintext : uint8_t {
  kSafe,  // All but a secret or a token from another machine. A signature is neither.
  kAll,
  kNone,
};

struct OutboxSettings {
  outbox::Config config;

  // From the config file. They hold wherever the URL comes from.
  std::string password_env;
  std::string password_file;
  std::string broker_name;  // The replica group that relays it, if not the home group.
};

// What `settle serve` was told, by flags, the environment and the config file, already checked.
struct Settings {
  std::filesystem::path data = "settle-data";
  Address bind = *Address::Parse("127.0.0.1", 0);
  std::optional<HostPort> advertise;  // With the broker's port, offset included, if none was given.
  std::vector<std::string> http_hosts;  // In lower case, and with no port.
  int port_offset = 0;
  bool insecure = false;
  std::filesystem::path admin_secret_file;
  std::string admin_secret;  // From that file, or the environment.
  bool reset_admin = false;
  std::filesystem::path tls_certificate;  // With its key, or neither.
  std::filesystem::path tls_key;
  Plaintext plaintext = Plaintext::kSafe;
  Flush flush = Flush::kSync;
  bool auto_create = true;
  uint64_t new_groups_replay_mib = 8192;
  Duration retention = 72h;
  Duration alarm_after = 5min;
  size_t max_connections = 10'000;
  std::vector<OutboxSettings> outboxes;

  std::string cluster_name = "DefaultCluster";
  std::string broker_name = "broker-a";
  cluster::EtcdOptions etcd;               // With no URLs, the node is alone.
  std::optional<HostPort> member_address;  // With its port. There is one if there is an etcd.
  bool standby = false;
};

}  // namespace settle::cli
