#pragma once

#include <functional>
#include <memory>
#include <utility>

namespace settle::client {

// A callback that calls `method` on `object`, unless that has been destroyed.
template <typename T, typename Method>
auto WhileAlive(T* object, Method method) {
  return [weak = object->weak_from_this(), method]<typename... Args>(Args&&... args) {
    if (const std::shared_ptr<T> alive = weak.lock()) {
      std::invoke(method, *alive, std::forward<Args>(args)...);
    }
  };
}

}  // namespace settle::client
