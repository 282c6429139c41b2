#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "base/result.h"

namespace settle::node {

// Gets a value for each index below `count`, with one read under way at a time, so that a large
// report does not crowd consumers off the reader threads. It stops at the first failure.
template <typename Value>
class OneByOne : public std::enable_shared_from_this<OneByOne<Value>> {
 public:
  using Give = std::function<void(const Result<Value>&)>;
  using Get = std::function<void(size_t index, const Give& give)>;  // It may give at once.
  using Done = std::function<void(const Result<std::vector<Value>>&)>;

  static void Run(size_t count, Get get, Done done) {
    std::make_shared<OneByOne>(count, std::move(get), std::move(done))->GoOn();
  }

  OneByOne(size_t count, Get get, Done done)
      : count_(count), get_(std::move(get)), done_(std::move(done)) {}

 private:
  // A loop, so that values given at once do not deepen the stack.
  void GoOn() {
    while (values_ && values_->size() < count_) {
      awaiting_ = true;
      getting_ = true;
      get_(values_->size(),
           [self = this->shared_from_this()](const auto& got) { self->Take(got); });
      getting_ = false;
      if (awaiting_) return;
    }
    done_(values_);
  }

  void Take(const Result<Value>& value) {
    awaiting_ = false;
    if (value) {
      values_->push_back(*value);
    } else {
      values_ = Fail(value.error());
    }
    if (!getting_) GoOn();
  }

  size_t count_;
  Get get_;
  Done done_;
  Result<std::vector<Value>> values_;
  bool awaiting_ = false;
  bool getting_ = false;
};

}  // namespace settle::node
