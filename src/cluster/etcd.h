#pragma once

#include <boost/json/fwd.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/thread_pool.h"
#include "cluster/etcd_options.h"
#include "cluster/registry.h"
#include "http_client/client.h"

namespace settle::cluster {

// Calls etcd through its JSON gateway. It blocks, and one thread at a time may use it.
class Etcd {
 public:
  Etcd(EtcdOptions options, Duration timeout);

  // Tries each URL once, starting with the last that answered.
  Result<Outcome> Run(const Transaction& transaction);

  // Makes this and every later call fail. Thread-safe.
  void Interrupt() { client_.Interrupt(); }

 private:
  Result<Outcome> TryRun(const Transaction& transaction);
  Status KeepLease(bool needed);
  Result<boost::json::value> Call(std::string_view path, const boost::json::object& body);

  EtcdOptions options_;
  Duration timeout_;
  std::string root_;
  http_client::Client client_;
  size_t url_ = 0;
  std::string token_;
  std::string lease_;
  MonoTime kept_at_;
};

// The same, on a thread of its own.
class EtcdRegistry final : public Registry {
 public:
  EtcdRegistry(Loop& loop, EtcdOptions options, Duration timeout)
      : etcd_(std::move(options), timeout), thread_(loop, "etcd", 1) {}
  EtcdRegistry(const EtcdRegistry&) = delete;
  EtcdRegistry& operator=(const EtcdRegistry&) = delete;
  ~EtcdRegistry() override { etcd_.Interrupt(); }

  void Run(Transaction transaction, std::function<void(Result<Outcome>)> done) override {
    RunThen(
        thread_, [this, transaction = std::move(transaction)] { return etcd_.Run(transaction); },
        std::move(done));
  }

 private:
  Etcd etcd_;
  ThreadPool thread_;
};

}  // namespace settle::cluster
