#pragma once

#include <functional>
#include <map>

#include "base/time.h"
#include "wire/frame.h"

namespace settle::remoting {

// The requests that the server has sent to clients, and that are yet to be answered.
class Questions {
 public:
  // The answer is valid during the call. A failure is kUnavailable.
  using Done = std::function<void(const Result<wire::Frame>&)>;

  static constexpr Duration kPatience = 10s;

  explicit Questions(const Clock& clock) : clock_(clock) {}

  void Await(uint64_t connection, int32_t opaque, Done done);
  void OnAnswer(uint64_t connection, const wire::Frame& answer);
  void OnClosed(uint64_t connection);

  // Call it about every second.
  void Sweep();

 private:
  struct Question {
    MonoTime asked_at;
    Done done;
  };

  const Clock& clock_;
  std::map<std::pair<uint64_t, int32_t>, Question> open_;
};

}  // namespace settle::remoting
