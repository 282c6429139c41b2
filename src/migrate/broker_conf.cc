#include "migrate/broker_conf.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/json/serialize.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "base/address.h"
#include "base/durations.h"
#include "base/text.h"
#include "base/utf8.h"
#include "migrate/properties_file.h"
#include "migrate/unmatched_keys.h"
#include "wire/codes.h"

namespace settle::migrate {
namespace {

// A value in TOML, or nothing if `text` is not what its key takes.
using TomlValue = std::optional<std::string>;

std::string TomlString(std::string_view text) { return boost::json::serialize(text); }

TomlValue ToData(std::string_view text) {
  // With '=', it is a path that ended in a backslash, and has swallowed the next line.
  const bool plain = IsUtf8(text) && EscapeControls(text) == text && !text.starts_with('~') &&
                     text.find_first_of("=#\"'") == std::string_view::npos;
  text = text.substr(0, text.find_last_not_of("/\\") + 1);
  if (!plain || text.empty()) return std::nullopt;
  return TomlString(std::string(text) + "-settle");
}

TomlValue ToBind(std::string_view text) {
  return Address::Parse(text, 0) ? TomlValue(TomlString(text)) : std::nullopt;
}

TomlValue ToAdvertise(std::string_view text) {
  const auto in_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '-';
  };
  const std::optional<Address> ip = Address::Parse(text, 0);
  if (ip ? ip->IsWildcard() : !std::ranges::all_of(text, in_name)) return std::nullopt;
  return TomlString(ip && ip->is_v6() ? fmt::format("[{}]", text) : std::string(text));
}

TomlValue ToPortOffset(std::string_view text) {
  constexpr int kLeast = 4096;  // So that Settle's lowest port needs no privilege.
  const std::optional<uint16_t> port = ParseNumber<uint16_t>(text);
  if (port.value_or(0) < kLeast) return std::nullopt;
  return std::to_string(*port - wire::kBrokerPort);
}

TomlValue ToFlush(std::string_view text) {
  if (text != "SYNC_FLUSH" && text != "ASYNC_FLUSH") return std::nullopt;
  return TomlString(text == "SYNC_FLUSH" ? "sync" : "async");
}

TomlValue ToRetention(std::string_view text) {
  const std::string hours = std::string(text) + "h";
  return ParseNumber<uint32_t>(text) && ParseDuration(hours) ? TomlValue(TomlString(hours))
                                                             : std::nullopt;
}

TomlValue ToSwitch(std::string_view text) {
  for (const char* word : {"true", "false"}) {
    if (boost::iequals(text, word)) return word;
  }
  return std::nullopt;
}

struct Match {
  std::string_view key;
  std::string_view setting;
  TomlValue (*convert)(std::string_view text);
  std::string_view takes;
  std::string_view remark;
};

constexpr std::string_view kOneSwitch = "One setting covers topics and groups, and false wins.";

constexpr auto kMatches = std::to_array<Match>({
    {"storePathRootDir", "data", ToData, "a full path in UTF-8 that does not end in a backslash",
     "Beside RocketMQ's store, which Settle cannot open."},
    {"bindAddress", "bind", ToBind, "an IP address",
     "Any but loopback needs users: see docs/security.md."},
    {"brokerIP1", "advertise", ToAdvertise, "a host that clients can dial",
     "Change it if Settle runs on another machine."},
    {"listenPort", "port_offset", ToPortOffset, "a port from 4096 to 65535",
     "It moves every port, the name server's 9876 too."},
    {"flushDiskType", "flush", ToFlush, "SYNC_FLUSH or ASYNC_FLUSH",
     "Only \"sync\", the default, keeps every acknowledged send through a power cut."},
    {"fileReservedTime", "retention", ToRetention, "a whole number of hours",
     "Unread messages are kept for longer."},
    {"autoCreateTopicEnable", "auto_create", ToSwitch, "true or false", kOneSwitch},
    {"autoCreateSubscriptionGroup", "auto_create", ToSwitch, "true or false", kOneSwitch},
});

// A line that is no setting may be a secret, or a piece of one.
bool MayBeNamed(const Property& property) {
  const auto in_key = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.';
  };
  const std::string_view value = Trim(property.value);
  if (property.key.empty() || property.key.size() > 64) return false;
  if (!std::ranges::all_of(property.key, in_key)) return false;
  // Base64 often ends in '=', and so looks like a key with no value.
  return (!value.empty() && !value.starts_with('=')) || IsWellKnown(property.key) ||
         std::ranges::find(kMatches, property.key, &Match::key) != kMatches.end();
}

using ByKey = std::map<std::string, Property, std::less<>>;

// Of two with one key, the later wins.
ByKey Latest(const std::vector<Property>& properties, std::vector<std::string>& warnings) {
  ByKey latest;
  for (const Property& property : properties) {
    if (!MayBeNamed(property)) {
      warnings.push_back(fmt::format("line {} has no value, or is not a setting", property.line));
      continue;
    }
    Property& slot = latest[property.key];
    if (slot.line != 0 && slot.value != property.value) {
      warnings.push_back(fmt::format("line {} sets {} again, and wins over line {}", property.line,
                                     property.key, slot.line));
    }
    slot = property;
  }
  return latest;
}

std::string_view HintFor(std::string_view bad_value) {
  if (bad_value.starts_with('"') || bad_value.starts_with('\'')) return ", with no quotes";
  return bad_value.find('#') != std::string_view::npos ? "; a comment needs a line of its own" : "";
}

// Takes out of `left` the keys that it translates.
Status WriteSettings(ByKey& left, Translation& into) {
  struct Setting {
    const Match* match = nullptr;
    std::string keys;
    std::string value;
  };
  std::vector<Setting> settings;
  for (const Match& match : kMatches) {
    const auto found = left.extract(std::string(match.key));
    if (!found) continue;
    const Property& property = found.mapped();
    const std::string_view text = Trim(property.value);
    const TomlValue value = text.empty() ? std::nullopt : match.convert(text);
    if (!value) {
      return Fail(Code::kInvalid, "line {}: {} must be {}{}", property.line, match.key, match.takes,
                  HintFor(text));
    }
    if (text != property.value) {
      into.warnings.push_back(
          fmt::format("line {}: {} ends in a space, so RocketMQ may not have used it",
                      property.line, match.key));
    }
    if (settings.empty() || settings.back().match->setting != match.setting) {
      settings.push_back({&match, std::string(match.key), *value});
    } else {
      settings.back().keys += fmt::format(" and {}", match.key);
      if (value == "false") settings.back().value = *value;
    }
  }
  for (const Setting& setting : settings) {
    // RocketMQ's stock file has ASYNC_FLUSH, so it is no sign that anyone chose the risk.
    const bool is_unsafe = setting.match->setting == "flush" && setting.value != TomlString("sync");
    into.toml += fmt::format("# From {}. {}\n{}{} = {}\n\n", setting.keys, setting.match->remark,
                             is_unsafe ? "# " : "", setting.match->setting, setting.value);
  }
  return {};
}

}  // namespace

Result<Translation> TranslateBrokerConf(std::string_view bytes) {
  SETTLE_ASSIGN(const std::vector<Property> properties, ReadProperties(bytes));
  Translation translation;
  ByKey left = Latest(properties, translation.warnings);
  if (left.empty()) return Fail(Code::kInvalid, "it has no lines of KEY=VALUE");
  const bool binds = left.contains("bindAddress");
  SETTLE_TRY(WriteSettings(left, translation));
  std::string& toml = translation.toml;
  if (!binds) {
    toml +=
        "# RocketMQ listens on every address. Settle does so only with this line, and with users:\n"
        "# see docs/security.md.\n# bind = \"0.0.0.0\"\n\n";
  }
  if (!left.empty()) toml += "# These are not carried over:\n";
  for (const auto& [key, property] : left) {
    const std::string_view advice = AdviceFor(key);
    toml += fmt::format("#   {}{}{}\n", key, advice.empty() ? "" : ": ", advice);
  }
  return translation;
}

}  // namespace settle::migrate
