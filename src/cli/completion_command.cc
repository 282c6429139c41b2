#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <iostream>
#include <map>
#include <memory>
#include <ranges>

#include "cli/api_commands.h"
#include "cli/commands.h"
#include "cli/values.h"

// Each script follows the words typed so far down the tree of commands, and offers what is there.
namespace settle::cli {
namespace {

// For each path, such as "/topic/list": the words that may come next, with their help.
using Offers = std::map<std::string, std::vector<std::pair<std::string, std::string>>>;

void CollectOffers(const Command& command, const std::string& path, Offers& offers) {
  auto& words = offers[path];
  for (const Command& inner : command.subcommands) {
    words.emplace_back(inner.name, inner.summary);
    CollectOffers(inner, path + '/' + inner.name, offers);
  }
  for (const Option& option : command.options) words.emplace_back(option.name, option.help);
  words.emplace_back("--help", "Print help");
}

std::string PathsIn(const Offers& offers, std::string_view separator) {
  return fmt::to_string(fmt::join(std::views::keys(offers) | std::views::drop(1), separator));
}

// All three shells read this the same way, as long as there is no backslash.
std::string ShellWord(std::string text) {
  std::erase(text, '\\');
  boost::replace_all(text, "'", "'\"'\"'");
  return "'" + text + "'";
}

std::string BashScript(const Offers& offers) {
  std::string cases;
  for (const auto& [path, words] : offers) {
    cases +=
        fmt::format("    '{}') words='{}' ;;\n", path, fmt::join(std::views::keys(words), " "));
  }
  return fmt::format(R"(_settle() {{
  local at='' word words
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $at/$word in {}) at=$at/$word ;; esac
  done
  case $at in
{}  esac
  COMPREPLY=()
  for word in $words; do
    if [[ $word == "${{COMP_WORDS[COMP_CWORD]}}"* ]]; then COMPREPLY+=("$word"); fi
  done
}}
complete -o default -F _settle settle
)",
                     PathsIn(offers, "|"), cases);
}

std::string ZshScript(const Offers& offers) {
  std::string cases;
  for (const auto& [path, words] : offers) {
    cases += fmt::format("    '{}') offers=(", path);
    for (const auto& [word, help] : words)
      cases += "\n      " + ShellWord(fmt::format("{}:{}", word, help));
    cases += ") ;;\n";
  }
  return fmt::format(R"(#compdef settle
_settle() {{
  local at='' word
  local -a offers
  for word in "${{(@)words[2,CURRENT-1]}}"; do
    case $at/$word in {}) at=$at/$word ;; esac
  done
  case $at in
{}  esac
  _describe settle offers || _files
}}
if [[ $funcstack[1] == _settle ]]; then _settle "$@"; else compdef _settle settle; fi
)",
                     PathsIn(offers, "|"), cases);
}

std::string FishScript(const Offers& offers) {
  std::string script = fmt::format(R"(function __settle_at
  set -l at ''
  for word in (commandline -opc)[2..-1]
    if contains -- "$at/$word" {}
      set at "$at/$word"
    end
  end
  test "$at" = "$argv[1]"
end
)",
                                   PathsIn(offers, " "));
  for (const auto& [path, words] : offers) {
    for (const auto& [word, help] : words) {
      script += fmt::format("complete -c settle -n \"__settle_at '{}'\" {} -d {}\n", path,
                            word.starts_with("--") ? "-l " + word.substr(2) : "-f -a " + word,
                            ShellWord(help));
    }
  }
  return script;
}

}  // namespace

Command CompletionCommand(const Command& program) {
  using Script = std::string (*)(const Offers&);
  const auto script = std::make_shared<Script>();
  const auto choose = [script](std::string_view shell) -> Status {
    if (shell == "bash") *script = BashScript;
    if (shell == "zsh") *script = ZshScript;
    if (shell == "fish") *script = FishScript;
    return *script != nullptr ? Status() : MustBe(shell, "bash, zsh or fish");
  };
  return {.name = "completion",
          .summary = "Print a script that completes commands in a shell",
          .footer = R"(Examples:
  source <(settle completion bash)
  settle completion zsh > "${fpath[1]}/_settle"
  settle completion fish > ~/.config/fish/completions/settle.fish)",
          .arguments = {{"SHELL", "bash, zsh or fish", choose}},
          .run = [&program, script] {
            Offers offers;
            CollectOffers(program, "", offers);
            std::cout << (*script)(offers);
            return FlushOutput();
          }};
}

}  // namespace settle::cli
