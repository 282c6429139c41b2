#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "cli/config_file.h"
#include "cli/settings.h"

// Reads the outbox's sources. No error shows a URL, which may hold a password.
namespace settle::cli {

// The [outbox.NAME] tables of the config file at `path`.
Status ReadOutboxTables(const std::filesystem::path& path, const ConfigEntry& tables,
                        std::vector<OutboxSettings>& into);

// Lines of NAME=URL, as in values.h. A source that is known already gets only its URL from here.
Status ReadOutboxUrls(std::string_view lines, std::vector<OutboxSettings>& into);

// Call it once all have been read.
Status FinishOutboxes(std::vector<OutboxSettings>& outboxes);

}  // namespace settle::cli
