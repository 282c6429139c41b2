#include "wire/limits.h"

#include <algorithm>

#include "base/text.h"

namespace settle::wire {

Status CheckBody(std::string_view body) {
  if (!body.empty() && body.size() <= kMaxBodyBytes) return {};
  return Fail(Code::kBadMessage, "the body is {} bytes, but must be 1 to {}", body.size(),
              kMaxBodyBytes);
}

Status CheckName(std::string_view kind, std::string_view name, size_t max_bytes) {
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("%|_-").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!name.empty() && name.size() <= max_bytes && std::ranges::all_of(name, allowed)) return {};
  return Fail(Code::kInvalid, "{} name {} must be 1 to {} letters, digits, '%', '|', '_' or '-'",
              kind, Quoted(name), max_bytes);
}

}  // namespace settle::wire
