#include "cli/descendants.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <vector>

#include "base/text.h"

namespace settle::cli {
namespace {

// Its stat file reads "PID (NAME) STATE PARENT ...", and a name can hold anything.
std::optional<pid_t> ParentOf(const std::filesystem::path& process) {
  std::ostringstream stat;
  stat << std::ifstream(process / "stat").rdbuf();
  std::string_view rest = stat.view();
  rest.remove_prefix(rest.rfind(')') + 1);
  rest = Trim(rest);
  TakeUntil(rest, " ");
  return ParseNumber<pid_t>(TakeUntil(rest, " "));
}

std::multimap<pid_t, pid_t> ChildrenByParent() {
  std::multimap<pid_t, pid_t> children;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
       entry.increment(error)) {
    const auto process = ParseNumber<pid_t>(entry->path().filename().native());
    const auto parent = process ? ParentOf(entry->path()) : std::nullopt;
    if (parent) children.emplace(*parent, *process);
  }
  return children;
}

}  // namespace

void AdoptOrphans() { ::prctl(PR_SET_CHILD_SUBREAPER, 1); }

void SignalDescendants(int signal) {
  std::multimap<pid_t, pid_t> children = ChildrenByParent();
  // Parents first, so that a shell does not go on to its next command.
  std::vector<pid_t> tree{::getpid()};
  for (size_t next = 0; next < tree.size(); ++next) {
    while (const auto child = children.extract(tree[next])) {
      ::kill(child.mapped(), signal);
      tree.push_back(child.mapped());
    }
  }
}

}  // namespace settle::cli
