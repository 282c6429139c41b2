#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "cluster/listing.h"
#include "store/store.h"

namespace settle::cluster {

// One member's copy of the log, as the room that knows what records mean keeps it. All but Open()
// require that it is open.
class Replica {
 public:
  virtual ~Replica() = default;

  // Recovers off the loop, and then follows. `on_progress` is told when its disk has done more.
  virtual void Open(Task on_progress, std::function<void(Status)> done) = 0;
  // Stops serving at once. By `done`, on a later turn, it has let go of its files.
  virtual void Close(Task done) = 0;

  virtual store::Store& store() = 0;

  // As Store::Adopt().
  virtual Status Follow(std::string_view& batches) = 0;
  virtual void Commit(Position position) = 0;

  // Logs what clients need to know, now that records may have been lost.
  virtual void NoteLoss() = 0;
  // Takes clients, until Close().
  virtual void Serve() = 0;
  // While there is a reason, every request that would append gets it.
  virtual void Refuse(std::optional<Error> reason) = 0;
  // Takes no more requests, and runs `done` when those that it has taken are answered.
  virtual void Drain(Task done) = 0;

  // Its topics, if it serves and they may have changed since the last call.
  virtual std::optional<Listings> TakeListings() = 0;
};

}  // namespace settle::cluster
