#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cluster/link.h"

namespace settle::cluster {

// What TCP promises, in memory: whatever packets do, a link's messages come in order, late, or not
// at all from some point on. Nothing happens until it is told to run.
class FakeNetwork {
 public:
  // One process on it. Its links must be destroyed first.
  class Host final : public Network {
   public:
    Host(FakeNetwork& network, std::string address,
         std::function<void(std::unique_ptr<Link>)> accept);
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    ~Host() override { network_.hosts_.erase(address_); }

    std::unique_ptr<Link> Dial(const std::string& address) override;

    // Takes one thing that has come. Returns whether there was any.
    bool Step(uint64_t choice);

   private:
    FakeNetwork& network_;
    std::string address_;
    std::function<void(std::unique_ptr<Link>)> accept_;
  };

  // Until it is healed, nothing gets through in this direction.
  void Block(const std::string& from, const std::string& to) { blocked_.emplace(from, to); }
  void Heal() { blocked_.clear(); }

  // Breaks one link, losing what is on its way.
  void Reset(uint64_t choice);

 private:
  // One direction of a link.
  struct Wire {
    std::string from;
    std::string to;
    std::deque<std::string> frames;
    bool ended = false;
    bool accepted = true;
    bool read = true;  // Its far end has not hung up.
    Link::Listener* listener = nullptr;
    std::shared_ptr<Wire> back;  // Until it is accepted.
  };

  class End;

  std::map<std::string, Host*> hosts_;
  std::vector<std::shared_ptr<Wire>> wires_;
  std::set<std::pair<std::string, std::string>> blocked_;
};

}  // namespace settle::cluster
