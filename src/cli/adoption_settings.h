#pragma once

#include <string_view>
#include <vector>

#include "cli/config_file.h"
#include "outbox/config.h"

// The keys of [outbox.NAME] that adopt a table.
namespace settle::cli {

// `other_keys` are suggested too, if the key is unknown.
Status ReadAdoptionKey(const ConfigEntry& entry, std::vector<std::string_view> other_keys,
                       outbox::Adoption& into);

// What depends on more than one of them.
Status CheckAdoption(const outbox::Adoption& adoption);

}  // namespace settle::cli
