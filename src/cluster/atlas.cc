#include "cluster/atlas.h"

#include <algorithm>
#include <ranges>

#include "base/archive.h"
#include "base/hash_map.h"

namespace settle::cluster {
namespace {

constexpr size_t kMostWrites = 100;  // etcd takes 128 in a transaction.
constexpr Duration kPauseAfterFailure = 500ms;

std::string TopicsPrefix(std::string_view group) { return fmt::format("topics/{}/", group); }

}  // namespace

void Atlas::Tick(const View& view) {
  if (view.groups.size() < 2 || asking_ || clock_.Mono() < ask_at_) return;
  for (const auto& [name, group] : view.groups) {
    const Known* known = FindIn(known_, name);
    if (known == nullptr || (name != group_ && known->stamp != group.stamp))
      return Read(name, group.stamp);
  }
  if (wanted_ && !compared_) Write(view.groups.at(group_));
}

void Atlas::Forget() {
  known_.clear();
  wanted_.reset();
  ++forgettings_;
}

void Atlas::Read(const std::string& group, const std::string& stamp) {
  const std::string prefix = TopicsPrefix(group);
  Run({.prefix = prefix}, [=, this](const Outcome& outcome) {
    Known& known = known_[group] = {stamp};
    for (const auto& [key, bytes] : outcome.values) {
      if (const auto listing = Decode<Listing>(bytes))
        known.listings[key.substr(prefix.size())] = *listing;
    }
  });
}

// The roster is expected, so that a leader that has been replaced writes nothing.
void Atlas::Write(const GroupView& own) {
  const Listings& wanted = wanted_.value();
  Listings& written = known_.at(group_).listings;
  Transaction changes{.expected = {{RosterKey(group_), own.roster_text}}};
  const auto change = [&](const std::string& topic, std::optional<std::string> value) {
    if (changes.writes.size() == kMostWrites) return false;
    changes.writes.push_back({TopicsPrefix(group_) + topic, std::move(value)});
    return true;
  };
  std::erase_if(written, [&](const auto& entry) {
    return !wanted.contains(entry.first) && change(entry.first, std::nullopt);
  });
  for (const auto& [topic, listing] : wanted) {
    const Listing* before = FindIn(written, topic);
    if ((before == nullptr || *before != listing) && change(topic, Encode(listing)))
      written[topic] = listing;
  }
  compared_ = changes.writes.empty();
  if (compared_) return;
  changes.writes.push_back({StampKey(group_), fmt::format("{}.{}", own.roster.version, ++writes_)});
  Run(std::move(changes), [](const Outcome& /*outcome*/) {});
}

void Atlas::Run(Transaction transaction, std::function<void(Outcome)> done) {
  asking_ = true;
  registry_.Run(std::move(transaction), [this, done = std::move(done),
                                         forgettings = forgettings_](Result<Outcome> outcome) {
    asking_ = false;
    if (forgettings != forgettings_) return;
    if (outcome && outcome->written) return done(std::move(*outcome));
    known_.erase(group_);
    ask_at_ = clock_.Mono() + kPauseAfterFailure;
  });
}

bool Atlas::Covers(const View& view) const {
  return std::ranges::all_of(std::views::keys(view.groups), [this](const std::string& name) {
    return name == group_ || known_.contains(name);
  });
}

const Listing* Atlas::Find(std::string_view group, std::string_view topic) const {
  const Known* known = FindIn(known_, group);
  return known != nullptr ? FindIn(known->listings, topic) : nullptr;
}

std::vector<std::string> Atlas::TopicsOfOthers() const {
  std::vector<std::string> topics;
  for (const auto& [name, known] : known_) {
    if (name != group_)
      std::ranges::copy(std::views::keys(known.listings), std::back_inserter(topics));
  }
  return topics;
}

}  // namespace settle::cluster
