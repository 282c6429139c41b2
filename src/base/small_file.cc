#include "base/small_file.h"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"

namespace settle {

Result<std::string> ReadSmallFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 4 * kKiB> piece{}; file && text.size() <= kMiB;) {
    text.append(piece.data(), file.read(piece.data(), piece.size()).gcount());
  }
  if (file.eof()) return text;
  return Fail(Code::kInvalid, "cannot read {}: {}", EscapeControls(path.string()),
              file ? "it is over 1 MiB" : std::generic_category().message(errno));
}

Result<std::string> ReadTextFile(const std::filesystem::path& path) {
  SETTLE_ASSIGN(const std::string bytes, ReadSmallFile(path));
  Result<std::string> text = DecodeText(bytes);
  if (text) return text;
  return Fail(Code::kInvalid, "cannot read {}: {}", EscapeControls(path.string()),
              text.error().message);
}

Result<std::string> ReadSecretFile(const std::filesystem::path& path) {
  SETTLE_ASSIGN(const std::string text, ReadTextFile(path));
  std::string_view lines = text;
  const std::string_view secret = Trim(TakeUntil(lines, "\n"));
  if (!secret.empty()) return std::string(secret);
  return Fail(Code::kInvalid, "the first line of {} is empty", EscapeControls(path.string()));
}

}  // namespace settle
