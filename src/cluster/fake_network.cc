#include "cluster/fake_network.h"

#include <span>
#include <string_view>

#include "cluster/frames.h"

namespace settle::cluster {

class FakeNetwork::End final : public Link {
 public:
  End(std::shared_ptr<Wire> in, std::shared_ptr<Wire> out)
      : in_(std::move(in)), out_(std::move(out)) {}
  End(const End&) = delete;
  End& operator=(const End&) = delete;
  ~End() override {
    in_->read = false;
    out_->ended = true;
  }

  void Listen(Listener& listener) override { in_->listener = &listener; }

  void Send(const Message& message, std::span<const std::string_view> payload) override {
    if (!out_->ended) AppendFrame(out_->frames.emplace_back(), message, payload);
  }

 private:
  std::shared_ptr<Wire> in_;
  std::shared_ptr<Wire> out_;
};

FakeNetwork::Host::Host(FakeNetwork& network, std::string address,
                        std::function<void(std::unique_ptr<Link>)> accept)
    : network_(network), address_(std::move(address)), accept_(std::move(accept)) {
  network.hosts_[address_] = this;
}

std::unique_ptr<Link> FakeNetwork::Host::Dial(const std::string& address) {
  const auto in = std::make_shared<Wire>(Wire{address, address_});
  const auto out = std::make_shared<Wire>(Wire{address_, address});
  out->accepted = false;
  out->back = in;
  in->ended = !network_.hosts_.contains(address);
  out->read = !in->ended;
  network_.wires_.insert(network_.wires_.end(), {in, out});
  return std::make_unique<End>(in, out);
}

bool FakeNetwork::Host::Step(uint64_t choice) {
  std::vector<std::shared_ptr<Wire>>& wires = network_.wires_;
  std::erase_if(wires, [](const auto& wire) { return !wire->read; });
  for (size_t tried = 0; tried < wires.size(); ++tried) {
    const std::shared_ptr<Wire>& next = wires[(choice + tried) % wires.size()];
    if ((next->frames.empty() && !next->ended) || next->to != address_ ||
        network_.blocked_.contains({next->from, next->to}))
      continue;
    const std::shared_ptr<Wire> wire = next;
    if (!std::exchange(wire->accepted, true)) {
      accept_(std::make_unique<End>(wire, std::move(wire->back)));
    } else if (wire->frames.empty()) {
      wire->read = false;
      wire->listener->OnClosed({Code::kUnavailable});
    } else {
      const std::string bytes = std::move(wire->frames.front());
      wire->frames.pop_front();
      const Frame frame = ReadFrame(bytes).value();
      wire->listener->OnMessage(frame.message.value(), frame.payload);
    }
    return true;
  }
  return false;
}

void FakeNetwork::Reset(uint64_t choice) {
  if (wires_.empty()) return;
  Wire& wire = *wires_[choice % wires_.size()];
  wire.frames.clear();
  wire.ended = true;
}

}  // namespace settle::cluster
