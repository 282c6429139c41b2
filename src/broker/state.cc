#include "broker/state.h"

#include "base/archive.h"

namespace settle::broker {

std::string State::Save() const { return Encode(*this); }

std::optional<State> State::Restore(std::string_view bytes) {
  return bytes.empty() ? State() : Decode<State>(bytes);
}

}  // namespace settle::broker
