#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/location.h"

namespace settle::outbox {

// How to read a table that was not made for Settle. docs/outbox.md explains each member. A column
// that is not used has an empty name.
struct Adoption {
  struct Field {
    std::string name;
    std::string column;
  };

  std::string table;
  std::string id_column = "id";
  std::string order_column;

  std::string topic;
  std::string topic_column;
  std::string topic_prefix;
  std::vector<Field> fields;  // Of a JSON body.
  std::string body_column;
  std::string tag_column;
  std::string keys_column;
  std::string ordering_key_column;
  std::string idempotency_key_column;

  // One of these three says that a row is finished.
  std::string status_column;
  std::string sent_at_column;
  bool deletes = false;

  std::string pending = "0";
  std::string done = "1";
  std::string failed = "2";
  std::string failures_column;
  std::string callback;
};

// One source of rows.
struct Config {
  std::string name;
  sql::Location database;
  std::optional<Adoption> adoption;  // Without one, the table is settle_outbox.
};

}  // namespace settle::outbox
