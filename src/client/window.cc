#include "client/window.h"

#include <algorithm>
#include <utility>

#include "wire/message.h"
#include "wire/properties.h"

namespace settle::client {
namespace {

size_t FootprintOf(const Page& page) {
  return sizeof page + page.bytes.size() + page.items.size() * (sizeof(Item) + sizeof(void*));
}

bool IsWanted(const wire::Message& message, std::span<const std::string> tags) {
  if (tags.empty()) return true;
  const std::string_view tag = wire::FindProperty(message.properties, wire::property::kTag);
  return std::ranges::find(tags, tag) != tags.end();
}

}  // namespace

Result<Page> Page::Read(std::string_view records, QueueOffset from, QueueOffset next,
                        std::span<const std::string> tags) {
  Page page{.bytes = {records.begin(), records.end()}, .next = next};
  ByteReader in({page.bytes.data(), page.bytes.size()});
  while (!in.rest().empty()) {
    const std::string_view rest = in.rest();
    const wire::Message message = wire::ReadMessage(in);
    if (!in.ok() || message.offset < from || message.offset >= next) {
      return Fail(Code::kCorrupt, "a malformed reply: the message at offset {} or after", from);
    }
    from = message.offset + 1;
    if (IsWanted(message, tags)) {
      page.items.push_back({rest.substr(0, rest.size() - in.rest().size()), message.offset});
    }
  }
  return page;
}

void Window::Add(Page page) {
  next_ = page.next;
  if (page.items.empty()) return;
  bytes_ += FootprintOf(page);
  for (Item& item : pages_.emplace_back(std::move(page)).items) waiting_.push_back(&item);
}

void Window::Take(size_t at_most, std::vector<Item*>& into) {
  const auto end = waiting_.begin() + static_cast<ptrdiff_t>(std::min(at_most, waiting_.size()));
  into.assign(waiting_.begin(), end);
  waiting_.erase(waiting_.begin(), end);
  out_ += into.size();
}

void Window::Finish(Item* item) {
  --out_;
  item->finished = true;
  while (!pages_.empty() && pages_.front().items[oldest_].finished) {
    if (++oldest_ < pages_.front().items.size()) continue;
    bytes_ -= FootprintOf(pages_.front());
    pages_.pop_front();
    oldest_ = 0;
  }
}

void Window::PutBack(Item* item) {
  --out_;
  Queue(item);
}

void Window::Rest(Item* item, MonoTime until) {
  --out_;
  resting_.emplace_back(until, item);
}

void Window::Wake(MonoTime now) {
  for (; !resting_.empty() && resting_.front().first <= now; resting_.pop_front()) {
    Queue(resting_.front().second);
  }
}

void Window::Queue(Item* item) {
  waiting_.insert(std::ranges::upper_bound(waiting_, item->offset, {}, &Item::offset), item);
}

}  // namespace settle::client
