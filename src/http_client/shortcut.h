#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/hash_map.h"
#include "base/result.h"
#include "http_client/poller.h"
#include "http_client/request.h"

namespace settle::http_client {

// Small posts over plain HTTP, for half the CPU that libcurl takes. It makes no connections: it
// adopts those that libcurl has made and used once, and hands back whatever is unusual.
class Shortcut final : public Poller::Watcher {
 public:
  using Done = std::function<void(Result<Reply>)>;
  using HandBack = std::function<void(Request, Done)>;

  Shortcut(Poller& poller, HandBack hand_back);
  ~Shortcut() override;

  [[nodiscard]] bool Suits(const Request& request) const;

  // Takes over `socket`, which is connected to where `url` leads, and is between requests.
  void Adopt(const std::string& url, int socket);

  // Takes both, if it has an idle connection. Requires: Suits(request).
  bool TryStart(Request& request, Done& done);

  [[nodiscard]] size_t connections() const { return links_.size(); }

 private:
  struct Link;

  void OnReady(int socket, uint32_t events) override;
  void OnTurn() override;
  [[nodiscard]] Duration TimeLeft() const override;

  void Answer(Link& link, bool may_keep);
  void Rest(Link& link);
  void SetDeadline(Link& link, Duration time);
  std::unique_ptr<Link> Drop(Link& link);

  Poller& poller_;
  HandBack hand_back_;
  SystemClock clock_;
  std::map<int, std::unique_ptr<Link>> links_;  // By socket.
  NameMap<std::vector<Link*>> idle_;            // By URL.
  NameMap<bool> odd_urls_;                      // Whose replies only libcurl can read.
  MonoTime next_deadline_ = MonoTime::max();
  std::string output_;
};

}  // namespace settle::http_client
