#include "cli/serve.h"

#include <malloc.h>

#include <iostream>
#include <random>

#include "base/api.h"
#include "base/logging.h"
#include "base/posix_disk.h"
#include "callback/dispatcher.h"
#include "callback/settings.h"
#include "cli/first_admin.h"
#include "cli/server_tls.h"
#include "cli/service_manager.h"
#include "http/connection.h"
#include "net/event_loop.h"
#include "net/stream_pool.h"
#include "node/node.h"
#include "offline/data_care.h"
#include "outbox/relays.h"
#include "remoting/connection.h"
#include "store/rocks_database.h"
#include "store/threads.h"
#include "watch/watcher.h"

namespace settle::cli {
namespace {

tl::unexpected<Error> WithCure(const Error& error, std::string_view cure) {
  return Fail(error.code, "{}; {}", error.message, cure);
}

// Left alone, the allocator keeps what each thread once needed.
void KeepHeapSmall() {
  ::mallopt(M_ARENA_MAX, 2);
  ::mallopt(M_MMAP_THRESHOLD, 1 * kMiB);
  ::mallopt(M_TRIM_THRESHOLD, 4 * kMiB);
}

node::Config NodeConfig(const Settings& settings) {
  std::random_device entropy;
  return {.rules = {.auto_create = settings.auto_create,
                    .young_queue_bytes = settings.new_groups_replay_mib * kMiB,
                    .retention = settings.retention},
          .store = {.new_log_id = std::uniform_int_distribution<uint64_t>()(entropy),
                    .sync_every_write = settings.flush == Flush::kSync}};
}

struct Descriptors {
  size_t for_clients;
  size_t for_callbacks;
};

// The log and the databases must always be able to open a file.
Descriptors ShareDescriptors(const Settings& settings) {
  constexpr size_t kKeptBack = 400;
  constexpr size_t kMostForCallbacks = 32'000;
  const size_t descriptors = net::RaiseDescriptorLimit();
  const size_t spare = descriptors - std::min(kKeptBack, descriptors * 7 / 8);
  const size_t for_clients = std::min(spare - (spare / 8), settings.max_connections);
  if (for_clients < settings.max_connections) {
    LogWarning("the limit on open files allows {} connections; raise `ulimit -n` for more",
               for_clients);
  }
  return {for_clients, std::min(spare - for_clients, kMostForCallbacks)};
}

// Members are destroyed in reverse order, so each outlives those that use it.
class Server {
 public:
  explicit Server(Settings settings) : settings_(std::move(settings)) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  ~Server() {
    streams_.CloseAll();
    threads_.Stop();
  }

  Status Run() {
    loop_.OnTermination([this] { Stop(); });
    loop_.OnHangUp([this] { tls_.Refresh(); });
    SETTLE_TRY(OpenDirectory());
    // A port that is taken is reported before a long recovery, and clients queue meanwhile.
    SETTLE_TRY(Listen());
    SETTLE_TRY(OpenNode());
    SETTLE_TRY(tls_.Open(*disk_));
    SETTLE_TRY(SecureAtStart(settings_, node_->ledger));
    relays_.emplace(loop_, node_->sources);
    for (const OutboxSettings& outbox : settings_.outboxes) relays_->Start(outbox.config);
    loop_.Every(node::Node::kTickPeriod, [this] {
      node_->Tick();
      watcher_->Tick();
      callbacks_->Tick();
    });
    loop_.Every(net::StreamPool::kSweepPeriod, [this] {
      streams_.Sweep();
      tls_.Refresh();
      remoting_->questions.Sweep();
      ReturnMemoryWhenQuiet();
    });
    Announce();
    loop_.Run();
    return outcome_;
  }

 private:
  [[nodiscard]] Address AddressOf(int standard_port) const {
    return settings_.bind.WithPort(static_cast<uint16_t>(standard_port + settings_.port_offset));
  }

  Status OpenDirectory() {
    Result<std::unique_ptr<Disk>> disk = OpenPosixDisk(settings_.data);
    if (!disk) return WithCure(disk.error(), "--data chooses another directory");
    disk_ = std::move(*disk);
    databases_ = store::MakeRocksEngine(*disk_);
    return offline::CheckFinished(*disk_);
  }

  Status Listen() {
    for (const int port : std::array<int, 3>{wire::kNameServerPort, wire::kBrokerPort,
                                             wire::kBrokerPort - wire::kVipPortDistance}) {
      SETTLE_TRY(ListenFor<remoting::Connection>(port, remoting_));
    }
    return ListenFor<http::Connection>(kHttpPort, http_);
  }

  // `service` need not exist until the loop runs.
  template <typename Connection, typename Service>
  Status ListenFor(int port, std::optional<Service>& service) {
    auto listener = net::Listen(loop_, AddressOf(port), [this, &service](auto socket) {
      socket =
          tls_.server().Accept(loop_, std::move(socket), settings_.plaintext != Plaintext::kNone);
      streams_.Add(std::make_shared<Connection>(streams_, std::move(socket), *service));
    });
    if (!listener) {
      return WithCure(listener.error(), listener.error().code == Code::kConflict
                                            ? "stop what is using it, or pass --port-offset"
                                            : "check --bind");
    }
    listeners_.push_back(std::move(*listener));
    return {};
  }

  Status OpenNode() {
    const store::Machine machine = threads_.With(*disk_, *databases_);
    const auto on_failure = [this](const Error& error) {
      outcome_ = WithCure(error, "nothing acknowledged is lost: check the disk, then start again");
      loop_.Stop();
    };
    SETTLE_ASSIGN(node_, node::Node::Open(machine, clock_, NodeConfig(settings_), on_failure));

    remoting::Endpoint endpoint{AddressOf(wire::kBrokerPort).port(), settings_.advertise};
    if (settings_.advertise) {
      if (const auto address = Resolve(*settings_.advertise))
        endpoint.advertised_address = *address;
    }
    callbacks_.emplace(*node_, GuardOwnPorts(endpoint.advertised_address),
                       descriptors_.for_callbacks);
    remoting_.emplace(*node_, std::move(endpoint));
    OpenWatcher();
    OpenHttp();
    return {};
  }

  void OpenWatcher() {
    watcher_.emplace(*node_, settings_.alarm_after);
    watcher_->metrics.Add([this](watch::Exposition& out) {
      out.Gauge("settle_connections", "Open connections.").Add(streams_.size());
      out.Gauge("settle_connections_limit", "The most that it takes.")
          .Add(descriptors_.for_clients);
    });
  }

  void OpenHttp() {
    const auto complete = [this](broker::NewCallback added, std::string_view retry) {
      return callback::Complete(std::move(added), retry, callbacks_->guard());
    };
    http_.emplace(*node_, *watcher_, complete, settings_.http_hosts);
    http_->takes_credentials_in_the_clear = settings_.plaintext == Plaintext::kAll;
    if (settings_.advertise) http_->allowed_hosts.push_back(settings_.advertise->host);
  }

  [[nodiscard]] callback::AddressGuard GuardOwnPorts(std::optional<Address> advertised) const {
    callback::AddressGuard guard{.advertised = advertised};
    for (const auto& listener : listeners_) guard.own_ports.push_back(listener->address().port());
    return guard;
  }

  void Announce() const {
    std::cout << fmt::format("Settle {} keeps its data in {}\n", SETTLE_VERSION,
                             disk_->FullPath(""))
              << fmt::format("  name server  {}  (give clients this address)\n",
                             AddressOf(wire::kNameServerPort).ToString())
              << fmt::format("  broker       {}\n", remoting_->endpoint.Text(settings_.bind))
              << fmt::format("  HTTP API     http://{}\n", AddressOf(kHttpPort).ToString());
    if (const size_t users = node_->ledger.state().users.size(); users > 0) {
      std::cout << fmt::format("  users        {}\n  TLS          {}\n", users, tls_.description());
    }
    for (const OutboxSettings& outbox : settings_.outboxes) {
      std::cout << fmt::format("  outbox       {} from {}\n", outbox.config.name,
                               EscapeControls(outbox.config.database.ToString()));
    }
    if (settings_.flush == Flush::kAsync) {
      LogWarning("with --flush async, a power cut can lose acknowledged messages");
    }
    std::cout << "ready\n" << std::flush;
    TellServiceManagerReady();
  }

  // What a burst has left free in the middle of the heap goes back only on request.
  void ReturnMemoryWhenQuiet() {
    const Position end = node_->ledger.store().log().end();
    const bool quiet = end - std::exchange(log_end_, end) < 1 * kMiB;
    if (!std::exchange(quiet_, quiet) && quiet) ::malloc_trim(0);
  }

  void Stop() {
    listeners_.clear();
    relays_->Stop([this] { node_->Close([this] { loop_.Post([this] { loop_.Stop(); }); }); });
    loop_.Every(3s, [this] {
      if (node_->ledger.store().headroom() != Headroom::kNoCopies) return;
      LogWarning(
          "stopping without a checkpoint, since the disk is full; nothing acknowledged is lost");
      loop_.Stop();
    });
  }

  Settings settings_;
  SystemClock clock_;
  ServerTls tls_{settings_, clock_};
  net::EventLoop loop_;
  store::Threads threads_{loop_};
  std::unique_ptr<Disk> disk_;
  std::unique_ptr<store::DatabaseEngine> databases_;
  std::unique_ptr<node::Node> node_;
  std::optional<watch::Watcher> watcher_;
  std::optional<outbox::Relays> relays_;
  std::optional<remoting::Service> remoting_;
  std::optional<http::Service> http_;
  std::optional<callback::Dispatcher> callbacks_;
  Descriptors descriptors_ = ShareDescriptors(settings_);
  net::StreamPool streams_{loop_, {.streams = descriptors_.for_clients}};
  std::vector<std::unique_ptr<net::Listener>> listeners_;
  Position log_end_{};
  bool quiet_ = true;
  Status outcome_;
};

}  // namespace

Status Serve(const Settings& settings) {
  KeepHeapSmall();
  return Server(settings).Run();
}

}  // namespace settle::cli
