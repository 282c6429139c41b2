#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sql/connection.h"

namespace settle::outbox {

// A row's uid as it is selected, and as DeleteRows() wants it back.
constexpr sql::Spelling kUidAsRead = {"CAST(uid AS TEXT)", "uuid_send(uid)", "uid"};

struct OwnRow {
  int64_t id = 0;
  std::string_view uid;
};

// Deletes those rows of settle_outbox that have one of these ids and its uid, in one transaction.
Status DeleteRows(sql::Connection& connection, std::vector<OwnRow> rows);

}  // namespace settle::outbox
