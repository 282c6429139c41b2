#include "http_client/network.h"

#include <netinet/in.h>

#include <cerrno>
#include <system_error>

#include "http_client/transfer.h"

namespace settle::http_client {
namespace {

std::string PartOf(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url, part, &text, CURLU_DEFAULT_PORT);
  const std::unique_ptr<char, FreeWith<curl_free>> owner(text);
  return text != nullptr ? text : "";
}

}  // namespace

Result<int> SystemNetwork::SocketFor(const Address& address) {
  const int socket = ::socket(address.is_v6() ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (socket >= 0) return socket;
  return Fail(Code::kUnavailable, "cannot make a socket: {}",
              std::generic_category().message(errno));
}

std::optional<Address> AddressIn(const sockaddr* address) {
  const auto from = [](const auto& ip, uint16_t port) {
    return Address({reinterpret_cast<const char*>(&ip), sizeof ip}, ntohs(port));
  };
  if (address != nullptr && address->sa_family == AF_INET) {
    const auto* v4 = reinterpret_cast<const sockaddr_in*>(address);
    return from(v4->sin_addr, v4->sin_port);
  }
  if (address != nullptr && address->sa_family == AF_INET6) {
    const auto* v6 = reinterpret_cast<const sockaddr_in6*>(address);
    return from(v6->sin6_addr, v6->sin6_port);
  }
  return std::nullopt;
}

Result<HostPort> DestinationOf(const std::string& url) {
  const std::unique_ptr<CURLU, FreeWith<curl_url_cleanup>> parsed(curl_url());
  const CURLUcode verdict = curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0);
  const std::string scheme = PartOf(parsed.get(), CURLUPART_SCHEME);
  if (verdict != CURLUE_OK && verdict != CURLUE_BAD_SCHEME &&
      verdict != CURLUE_UNSUPPORTED_SCHEME) {
    return Fail(Code::kInvalid, "{}", curl_url_strerror(verdict));
  }
  if (scheme != "http" && scheme != "https") {
    return Fail(Code::kInvalid, "it must start with http:// or https://");
  }
  if (HasControls(url)) return Fail(Code::kInvalid, "it has a control character");
  return HostPort::Parse(
      PartOf(parsed.get(), CURLUPART_HOST) + ":" + PartOf(parsed.get(), CURLUPART_PORT), 0);
}

}  // namespace settle::http_client
