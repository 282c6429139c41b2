#pragma once

#include <string>
#include <string_view>

#include "broker/changes.h"

// The keys of the tables. Each starts with its table's letter; numbers are big-endian, so that
// rows sort by them.

namespace settle::broker {

// 't', due, set_at -> Timer
std::string TimerKey(TimerId id);
TimerId ParseTimerKey(std::string_view key);
constexpr std::string_view kAfterTimerKeys = "u";

// 's', message, group -> SentBack::rewinds
std::string SentBackKey(Position message, GroupId group);

}  // namespace settle::broker
