#include "console/files.h"

#include <algorithm>
#include <array>

// Gives the bytes of a file in the folder SETTLE_CONSOLE_FOLDER the name `name`.
#define SETTLE_INCLUDE_BYTES(name, file)                                                  \
  asm(".pushsection .rodata\n" #name "Begin: .incbin \"" SETTLE_CONSOLE_FOLDER "/" file   \
      "\"\n" #name "End:\n.popsection");                                                  \
  extern "C" __attribute__((visibility("hidden"))) const char name##Begin[], name##End[]; \
  const std::string_view name(name##Begin, name##End)

namespace settle::console {

SETTLE_INCLUDE_BYTES(kPage, "index.html");
SETTLE_INCLUDE_BYTES(kIcon, "icon.svg");
SETTLE_INCLUDE_BYTES(kScript, "console.js.gz");
SETTLE_INCLUDE_BYTES(kStyles, "console.css.gz");
SETTLE_INCLUDE_BYTES(kLicences, "licences.txt.gz");

const File* FindFile(std::string_view name) {
  static const auto kFiles = std::to_array<File>({
      {"", "text/html; charset=utf-8", false, kPage},
      {"icon.svg", "image/svg+xml", false, kIcon},
      {"console.js", "text/javascript; charset=utf-8", true, kScript},
      {"console.css", "text/css; charset=utf-8", true, kStyles},
      {"licences.txt", "text/plain; charset=utf-8", true, kLicences},
  });
  const auto* const found = std::ranges::find(kFiles, name, &File::name);
  return found == kFiles.end() ? nullptr : found;
}

}  // namespace settle::console
