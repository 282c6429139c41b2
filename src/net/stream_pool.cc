#include "net/stream_pool.h"

#include <algorithm>
#include <ranges>

namespace settle::net {

StreamPool::StreamPool(Loop& loop, StreamLimits limits) : loop_(loop), limits_(limits) {}

void StreamPool::Add(const std::shared_ptr<Stream>& stream) {
  streams_.emplace(stream->id_, stream);
  Classify(*stream);
  if (streams_.size() > limits_.streams) {
    streams_.at(strangers_.FirstToGo())
        ->Close({Code::kForbidden,
                 fmt::format("{} connections are open, which is the limit", limits_.streams)});
  }
  stream->AwaitInput();
}

void StreamPool::MoveAll(const Accept& take) {
  frozen_ = true;
  const auto all = std::views::values(streams_);
  for (const auto& stream : std::vector(all.begin(), all.end())) {
    const std::optional<std::string> first = stream->PrepareToMove();
    stream->Flush();
    if (first && stream->open() && !stream->flush_due_ && !stream->finishing_) {
      take(stream->Release(*first + stream->input_));
    }
  }
  CloseAll();
  frozen_ = false;
}

void StreamPool::CloseAll() {
  while (!streams_.empty()) streams_.begin()->second->Close({Code::kUnavailable, "stopping"});
}

void StreamPool::Sweep() {
  const auto all = std::views::values(streams_);
  for (const auto& stream : std::vector(all.begin(), all.end())) {
    if (stream->open()) stream->Sweep();
  }
}

size_t StreamPool::ReadAllowance() const {
  return buffered_ < limits_.buffer_bytes / 2 ? read_buffer_.size() : 4 * kKiB;
}

void StreamPool::Remove(Stream& stream) {
  buffered_ -= std::exchange(stream.accounted_, 0);
  starved_.erase({stream.frame_size_, stream.id_});
  strangers_.Remove(stream.peer_, stream.id_);
  Unreserve(stream);
  // The caller may be one of the stream's own methods.
  loop_.Post([kept = std::move(streams_.extract(stream.id_).mapped())] {});
}

void StreamPool::OnFrame(Stream& stream) {
  if (std::exchange(stream.silent_, false)) Classify(stream);
  Unreserve(stream);
}

void StreamPool::Classify(const Stream& stream) {
  if (stream.silent_ || stream.anonymous_) {
    strangers_.Add(stream.peer_, stream.id_);
  } else {
    strangers_.Remove(stream.peer_, stream.id_);
  }
}

void StreamPool::Reserve(Stream& stream) {
  starved_.emplace(stream.frame_size_, stream.id_);
  AdmitStarved();
}

void StreamPool::Unreserve(Stream& stream) {
  reserved_ -= std::exchange(stream.reserved_, 0);
  AdmitStarved();
}

void StreamPool::AdmitStarved() {
  while (!starved_.empty() && reserved_ + starved_.begin()->first <= limits_.large_frame_bytes) {
    const auto [size, id] = starved_.extract(starved_.begin()).value();
    reserved_ += size;
    streams_.at(id)->OnReserved();
  }
}

void StreamPool::Account(Stream& stream, size_t bytes) {
  buffered_ += bytes - std::exchange(stream.accounted_, bytes);
  while (buffered_ > limits_.buffer_bytes) {
    const auto held = [](const auto& entry) { return entry.second->accounted_; };
    std::ranges::max_element(streams_, {}, held)
        ->second->Close({Code::kForbidden, "it held the most memory when that ran short"});
  }
}

void StreamPool::LendSpare(std::string& output) {
  if (spares_.empty()) return;
  output.swap(spares_.back());
  spares_.pop_back();
}

void StreamPool::KeepAsSpare(std::string& output) {
  constexpr size_t kLargestSpare = 512 * kKiB;
  if (spares_.size() == limits_.spare_buffers || output.capacity() > kLargestSpare) return;
  output.clear();
  spares_.emplace_back().swap(output);
}

void StreamPool::FlushSoon(std::shared_ptr<Stream> stream) {
  to_flush_.push_back(std::move(stream));
  if (to_flush_.size() > 1) return;
  loop_.Post([this] {
    for (const auto& due : std::exchange(to_flush_, {})) due->Flush();
  });
}

}  // namespace settle::net
