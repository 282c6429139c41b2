#pragma once

#include <semaphore.h>

#include <utility>

#include "settle/producer.h"

namespace settle::client {

// Carries one outcome to a thread that waits for it. Thread-safe. Of the standard ways, a promise
// and a condition variable each cost a second system call, and libstdc++'s semaphore spins.
class Outcome {
 public:
  Outcome() { ::sem_init(&ready_, 0, 0); }
  Outcome(const Outcome&) = delete;
  Outcome& operator=(const Outcome&) = delete;
  ~Outcome() { ::sem_destroy(&ready_); }

  void Set(Result<Sent> result) {
    result_ = std::move(result);
    ::sem_post(&ready_);
  }

  Result<Sent> Wait() {
    while (::sem_wait(&ready_) != 0) {  // A signal interrupted it.
    }
    return std::move(result_);
  }

 private:
  sem_t ready_{};
  Result<Sent> result_;
};

}  // namespace settle::client
