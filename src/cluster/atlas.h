#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "cluster/listing.h"
#include "cluster/roster.h"

namespace settle::cluster {

// Which topics the other replica groups have. While this member leads, it publishes its own group's
// in etcd, and reads theirs. A cluster of one group needs neither.
class Atlas {
 public:
  Atlas(Registry& registry, const Clock& clock, std::string group)
      : registry_(registry), clock_(clock), group_(std::move(group)) {}

  void Publish(Listings listings) {
    wanted_ = std::move(listings);
    compared_ = false;
  }
  // Call it while this member leads,
  void Tick(const View& view);
  // and this when it stops.
  void Forget();

  // Whether it has read the list of every other group in the view.
  [[nodiscard]] bool Covers(const View& view) const;
  // Null if that group does not have the topic.
  [[nodiscard]] const Listing* Find(std::string_view group, std::string_view topic) const;
  [[nodiscard]] std::vector<std::string> TopicsOfOthers() const;

 private:
  struct Known {
    std::string stamp;
    Listings listings;
  };

  void Read(const std::string& group, const std::string& stamp);
  void Write(const GroupView& own);
  void Run(Transaction transaction, std::function<void(Outcome)> done);

  Registry& registry_;
  const Clock& clock_;
  std::string group_;
  std::map<std::string, Known, std::less<>> known_;
  std::optional<Listings> wanted_;
  bool compared_ = false;
  uint64_t writes_ = 0;
  uint64_t forgettings_ = 0;
  bool asking_ = false;
  MonoTime ask_at_;
};

}  // namespace settle::cluster
