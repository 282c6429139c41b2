#include "http_client/shortcut.h"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/durations.h"
#include "http_client/reply_parser.h"
#include "http_client/transfer.h"

namespace settle::http_client {
namespace {

constexpr std::string_view kPlainScheme = "http://";
constexpr size_t kMaxShortcutBodyBytes = 8 * kKiB;  // An idle socket takes this in one write.
constexpr Duration kLongestIdle = 1min;
constexpr size_t kMostOddUrls = 10'000;

// The host and port, and what follows them.
std::pair<std::string_view, std::string_view> SplitUrl(std::string_view url) {
  url.remove_prefix(kPlainScheme.size());
  const size_t end = std::min(url.find_first_of("/?"), url.size());
  return {url.substr(0, end), url.substr(end)};
}

// As libcurl would write it.
void WritePost(std::string& out, const Request& request) {
  auto [host, target] = SplitUrl(request.url);
  if (host.ends_with(":80")) host.remove_suffix(3);
  out.assign(target.starts_with('/') ? "POST " : "POST /").append(target);
  out.append(" HTTP/1.1\r\nHost: ").append(host).append("\r\nUser-Agent: Settle\r\nAccept: */*");
  for (const auto& [name, value] : request.headers) {
    out.append("\r\n").append(name).append(": ").append(value);
  }
  out.append("\r\nContent-Length: ").append(std::to_string(request.body.size()));
  out.append("\r\n\r\n").append(request.body);
}

}  // namespace

struct Shortcut::Link {
  int socket = -1;
  std::string url;
  MonoTime deadline;  // For the reply, or of its idleness.

  Done done;  // Null while it is idle.
  Request request;
  bool heard = false;
  ReplyParser parser;
};

Shortcut::Shortcut(Poller& poller, HandBack hand_back)
    : poller_(poller), hand_back_(std::move(hand_back)) {
  poller.Add(*this);
}

Shortcut::~Shortcut() {
  for (const auto& [socket, link] : links_) ::close(socket);
}

bool Shortcut::Suits(const Request& request) const {
  const auto needs_no_change = [](char letter) {
    return letter > ' ' && letter <= '~' && letter != '#';
  };
  const auto is_bad = [](const Header& header) {
    return HasControls(header.name) || HasControls(header.value);
  };
  return request.method == "POST" && request.harmless_to_repeat &&
         request.body.size() <= kMaxShortcutBodyBytes && request.url.starts_with(kPlainScheme) &&
         std::ranges::all_of(request.url, needs_no_change) &&
         SplitUrl(request.url).first.find_first_of("@%") == std::string_view::npos &&
         std::ranges::none_of(request.headers, is_bad) && !odd_urls_.contains(request.url);
}

void Shortcut::Adopt(const std::string& url, int socket) {
  Link& link = *(links_[socket] = std::make_unique<Link>());
  link.socket = socket;
  link.url = url;
  poller_.Watch(socket, EPOLLIN, *this);
  Rest(link);
}

bool Shortcut::TryStart(Request& request, Done& done) {
  std::vector<Link*>* idle = FindIn(idle_, request.url);
  if (idle == nullptr || idle->empty()) return false;
  Link& link = *idle->back();
  WritePost(output_, request);
  if (::send(link.socket, output_.data(), output_.size(), MSG_NOSIGNAL | MSG_DONTWAIT) !=
      std::ssize(output_)) {
    Drop(link);
    return false;
  }
  idle->pop_back();
  SetDeadline(link, request.timeout);
  link.parser.Expect(request.max_reply_bytes);
  link.heard = false;
  link.request = std::move(request);
  link.done = std::move(done);
  return true;
}

void Shortcut::OnReady(int socket, uint32_t /*events*/) {
  using enum ReplyParser::State;
  Link& link = *links_.at(socket);
  std::array<char, 16 * kKiB> bytes;
  const ssize_t size = ::recv(socket, bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (size < 0 && errno == EAGAIN) return;
  if (!link.done) return void(Drop(link));

  const auto state =
      size < 0 ? kMalformed : link.parser.Add({bytes.data(), static_cast<size_t>(size)});
  if (state == kFinished || state == kFinishedLast) return Answer(link, state == kFinished);
  if (state == kUnfinished) {
    link.heard = true;
  } else if (size <= 0 && link.heard) {
    Drop(link)->done(Fail(Code::kUnknownOutcome, "the connection closed during the answer"));
  } else {
    // A server may close an idle connection just as it is used, and libcurl forgives more.
    if (size > 0 && odd_urls_.size() < kMostOddUrls) odd_urls_[link.url] = true;
    const std::unique_ptr<Link> dropped = Drop(link);
    hand_back_(std::move(dropped->request), std::move(dropped->done));
  }
}

void Shortcut::OnTurn() {
  const MonoTime now = clock_.Mono();
  if (now < next_deadline_) return;
  next_deadline_ = MonoTime::max();
  std::vector<std::unique_ptr<Link>> late;
  for (auto next = links_.begin(); next != links_.end();) {
    if (Link& link = *(next++)->second; link.deadline <= now) {
      late.push_back(Drop(link));
    } else {
      next_deadline_ = std::min(next_deadline_, link.deadline);
    }
  }
  for (const auto& link : late) {
    if (!link->done) continue;
    link->done(
        Fail(Code::kUnknownOutcome, "no answer within {}", DurationText(link->request.timeout)));
  }
}

Duration Shortcut::TimeLeft() const { return next_deadline_ - clock_.Mono(); }

void Shortcut::Answer(Link& link, bool may_keep) {
  const Done done = std::exchange(link.done, nullptr);
  Reply reply = link.parser.Take();
  may_keep ? Rest(link) : void(Drop(link));
  done(std::move(reply));
}

void Shortcut::Rest(Link& link) {
  idle_[link.url].push_back(&link);
  SetDeadline(link, kLongestIdle);
}

void Shortcut::SetDeadline(Link& link, Duration time) {
  link.deadline = clock_.Mono() + time;
  next_deadline_ = std::min(next_deadline_, link.deadline);
}

std::unique_ptr<Shortcut::Link> Shortcut::Drop(Link& link) {
  if (std::vector<Link*>* idle = FindIn(idle_, link.url)) {
    std::erase(*idle, &link);
    if (idle->empty()) idle_.erase(link.url);
  }
  poller_.Watch(link.socket, 0, *this);
  ::close(link.socket);
  return std::move(links_.extract(link.socket).mapped());
}

}  // namespace settle::http_client
