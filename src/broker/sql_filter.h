#pragma once

#include <memory>

#include "broker/sql_tree.h"
#include "wire/message_filter.h"

namespace settle::broker::sql {

// Lets through the messages whose properties make `tree` true.
std::shared_ptr<const wire::MessageFilter> MakeFilter(Tree tree);

}  // namespace settle::broker::sql
