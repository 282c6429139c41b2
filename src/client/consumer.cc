#include "settle/consumer.h"

#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>

#include "base/text.h"
#include "client/membership.h"
#include "client/message_form.h"
#include "client/options.h"
#include "client/stock.h"

namespace settle {
namespace {

// The consumer that this thread runs handlers for.
thread_local const void* consumer_of_thread = nullptr;

// Another core wrote the record, and waiting for it line by line would cost more than decoding it.
void Prefetch(std::string_view record) {
  constexpr size_t kLineBytes = 64;
  constexpr size_t kMostBytes = 2048;
  for (size_t at = 0; at < std::min(record.size(), kMostBytes); at += kLineBytes) {
    __builtin_prefetch(&record[at]);
  }
}

std::string Describe(const ReceivedMessage& message) {
  return fmt::format("message {} of {}, attempt {}", Quoted(message.id), Quoted(message.topic),
                     message.attempt);
}

}  // namespace

struct Delivery::Parts {
  std::shared_ptr<client::Stock> stock;
  client::Batch batch;
  std::vector<ReceivedMessage> messages;

  ~Parts() { Finish(/*succeeded=*/false); }

  void Finish(bool succeeded) {
    if (batch.shelf) stock->Finish(batch, succeeded);
  }
};

Delivery::Delivery() = default;
Delivery::Delivery(Delivery&&) noexcept = default;
Delivery& Delivery::operator=(Delivery&&) noexcept = default;
Delivery::~Delivery() = default;

std::span<const ReceivedMessage> Delivery::messages() const {
  return parts_ ? parts_->messages : std::span<const ReceivedMessage>();
}

void Delivery::Acknowledge() {
  if (parts_) parts_->Finish(/*succeeded=*/true);
}

void Delivery::Retry() {
  if (parts_) parts_->Finish(/*succeeded=*/false);
}

// The side of a consumer that runs the program's code, or is run by it.
class Consumer::Parts {
 public:
  Parts(ConsumerOptions options, std::span<const HostPort> name_servers, sdk::Security security)
      : options_(std::move(options)),
        reporter_(options_.on_error),
        membership_(options_, name_servers, std::move(security), *stock_, reporter_) {}

  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  ~Parts() {
    const bool was_stopped = stopped_.has_value();
    if (const Status stopped = Stop(); !stopped && !was_stopped) {
      reporter_.Report("stopping the consumer", stopped.error());
    }
  }

  Status Start() {
    SETTLE_TRY(membership_.Join());
    for (int32_t i = 0; has_handler() && i < options_.threads; ++i) {
      threads_.emplace_back([this] { RunHandlers(); });
    }
    return {};
  }

  Result<Delivery> Receive(Duration wait) {
    if (has_handler()) return Fail(Code::kInvalid, "a consumer with a handler cannot Receive()");
    Delivery delivery;
    delivery.parts_ = std::make_unique<Delivery::Parts>();
    Delivery::Parts& parts = *delivery.parts_;
    parts.stock = stock_;
    const auto deadline = std::chrono::ceil<Duration>(std::chrono::steady_clock::now()) +
                          std::clamp<Duration>(wait, -1ms, std::chrono::years(10));
    if (Fetch(parts.batch, parts.messages, options_.max_batch, deadline)) return delivery;
    if (stock_->closed()) return Fail(Code::kConflict, "the consumer has been stopped");
    return Delivery();
  }

  Status Stop() {
    if (consumer_of_thread == this)
      return Fail(Code::kInvalid, "a handler cannot stop its consumer");
    const std::lock_guard lock(stop_mutex_);
    if (!stopped_) {
      stock_->Close();
      threads_.clear();
      stopped_ = membership_.Leave();
    }
    return *stopped_;
  }

 private:
  [[nodiscard]] bool has_handler() const { return options_.handler || options_.batch_handler; }

  void RunHandlers() {
    consumer_of_thread = this;
    pthread_setname_np(pthread_self(), "settle-handler");
    client::Batch batch;
    std::vector<ReceivedMessage> messages;
    while (Fetch(batch, messages, options_.handler ? 1 : options_.max_batch, std::nullopt)) {
      const Status handled = client::Shielded("the handler", [&] {
        return options_.handler ? options_.handler(messages[0]) : options_.batch_handler(messages);
      });
      if (!handled) reporter_.Report("failed on " + Describe(messages[0]), handled.error());
      stock_->Finish(batch, handled.has_value());
    }
  }

  // Takes a batch and decodes it. A message that cannot be decoded fails by itself.
  bool Fetch(client::Batch& batch, std::vector<ReceivedMessage>& messages, size_t at_most,
             std::optional<MonoTime> deadline) {
    while (stock_->Take(batch, at_most, deadline)) {
      messages.resize(batch.items.size());
      size_t count = 0;
      Status decoded;
      for (size_t bytes = 0; count < messages.size() && bytes < options_.max_buffered_bytes;) {
        if (count + 1 < messages.size()) Prefetch(batch.items[count + 1]->record);
        decoded = Unpack(*batch.shelf, *batch.items[count], messages[count]);
        if (!decoded) break;
        bytes += messages[count++].body.size();
      }
      if (count < messages.size()) stock_->Shorten(batch, std::max<size_t>(count, 1));
      if (count > 0) {
        messages.resize(count);
        return true;
      }
      reporter_.Report("cannot read " + Describe(messages[0]), decoded.error());
      stock_->Finish(batch, /*succeeded=*/false);
    }
    return false;
  }

  Status Unpack(const client::Shelf& shelf, const client::Item& item, ReceivedMessage& into) const {
    ByteReader record(item.record);
    Status decoded = client::Decode(wire::ReadMessage(record), into);
    into.attempt += item.failures;
    into.group = options_.group;
    into.broker = shelf.broker;
    return decoded;
  }

  ConsumerOptions options_;
  client::Reporter reporter_;
  std::shared_ptr<client::Stock> stock_ = std::make_shared<client::Stock>();
  client::Membership membership_;
  std::vector<std::jthread> threads_;
  std::mutex stop_mutex_;
  std::optional<Status> stopped_;
};

Result<Consumer> Consumer::Start(ConsumerOptions options) {
  SETTLE_ASSIGN(const auto name_servers, client::ParseNameServers(options.name_servers));
  SETTLE_TRY(client::CheckOptions(options));
  SETTLE_ASSIGN(sdk::Security security, sdk::Security::Of(options.credentials));
  auto parts = std::make_unique<Parts>(std::move(options), name_servers, std::move(security));
  SETTLE_TRY(parts->Start());
  return Consumer(std::move(parts));
}

Consumer::Consumer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Consumer::Consumer(Consumer&&) noexcept = default;
Consumer& Consumer::operator=(Consumer&&) noexcept = default;
Consumer::~Consumer() = default;

Result<Delivery> Consumer::Receive(std::chrono::milliseconds wait) { return parts_->Receive(wait); }

Status Consumer::Stop() { return parts_->Stop(); }

}  // namespace settle
