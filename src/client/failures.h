#pragma once

#include <memory>

#include "client/member.h"

namespace settle::client {

// Deals with an item that the program has failed: sends it back to its broker, rests it for another
// attempt here, or gives up on it. Until a broker has it, it is unfinished. `broker` may be null.
void DealWithFailure(Member& member, const std::shared_ptr<Shelf>& shelf, Item* item,
                     sdk::Connection* broker);

}  // namespace settle::client
