#include "net/stream.h"

#include <algorithm>
#include <utility>

#include "net/stream_pool.h"

namespace settle::net {
namespace {

// Assigning an empty string would keep the capacity.
void Free(std::string& buffer) { std::string().swap(buffer); }

}  // namespace

Stream::Stream(StreamPool& pool, std::unique_ptr<Socket> socket)
    : pool_(pool),
      socket_(std::move(socket)),
      id_(pool.NextId()),
      local_(socket_->local()),
      peer_(socket_->peer()) {}

std::string& Stream::Output() {
  if (!std::exchange(flush_due_, true)) {
    pool_.LendSpare(output_);
    pool_.FlushSoon(shared_from_this());
  }
  return output_;
}

void Stream::Resume() {
  watching_ = false;
  if (!std::exchange(paused_, false) || (awaiting_input_ && input_.empty())) return;
  pool_.loop_.Post([self = shared_from_this()] {
    if (!self->WantsInput()) return;
    self->Deliver(self->input_);
    self->AwaitInput();
  });
}

void Stream::Charge(int64_t bytes) {
  charged_ += bytes;
  if (std::cmp_greater(charged_, pool_.limits_.charge_bytes_per_stream)) {
    Close({Code::kForbidden, "it has too many requests outstanding"});
  }
  Account();
}

void Stream::SetAnonymous(bool anonymous) {
  if (std::exchange(anonymous_, anonymous) != anonymous && open()) pool_.Classify(*this);
}

void Stream::Finish() {
  finishing_ = true;
  quiet_for_ = 0;
  Output();
  Resume();
}

void Stream::Close(Error why) {
  if (!open()) return;
  socket_.reset();
  Leave(std::move(why));
}

void Stream::Leave(Error why) {
  pool_.Remove(*this);
  Free(output_);
  // The input may be in use further up the stack.
  pool_.loop_.Post([self = shared_from_this(), why = std::move(why)] {
    Free(self->input_);
    self->OnClosed(why);
  });
}

bool Stream::WantsInput() const {
  if (!open() || starved_ || pool_.frozen_) return false;
  return !paused_ || (watching_ && input_.size() < pool_.limits_.small_frame_bytes);
}

void Stream::AwaitInput() {
  if (!WantsInput() || std::exchange(awaiting_input_, true)) return;
  socket_->WhenReadable([this] {
    awaiting_input_ = false;
    if (heir_) return std::exchange(heir_, nullptr)();
    ReadInput();
    AwaitInput();
  });
}

void Stream::ReadInput() {
  // Finishing a begun frame on its own lets those behind it be parsed where they are read.
  if (frame_size_ > input_.size() && !ReadOnce(frame_size_ - input_.size())) return;
  ReadOnce(pool_.ReadAllowance());
  // This much is worth a write of its own, and the peer can work on it while others are served.
  constexpr size_t kLargeOutput = 32 * kKiB;
  if (output_.size() >= kLargeOutput) Flush();
}

// Returns whether it got all that it asked for.
bool Stream::ReadOnce(size_t at_most) {
  if (!WantsInput()) return false;
  const std::span<char> buffer = pool_.read_buffer_.span();
  const Result<size_t> read = socket_->Read(buffer.first(std::min(at_most, buffer.size())));
  if (!read) {
    Close(read.error());
    return false;
  }
  const std::string_view fresh(buffer.data(), *read);
  Deliver(input_.empty() ? fresh : input_.append(fresh));
  // A handshake holds memory before it gives any input.
  if (*read == 0) Account();
  return *read == at_most;
}

// `input` is either all of input_ or, if that is empty, in the pool's buffer.
void Stream::Deliver(std::string_view input) {
  if (input.empty() || input.size() < frame_size_) return;
  Progress progress = paused_ || finishing_ ? Progress() : Consume(input);
  if (!open()) return;
  if (finishing_) progress = {input.size()};
  if (progress.consumed > 0) {
    pool_.OnFrame(*this);
    if (!finishing_) frame_age_ = quiet_for_ = 0;
  }
  if (progress.consumed > 0 || input_.empty()) {
    std::string(input.substr(progress.consumed)).swap(input_);
  }
  ExpectFrame(progress.next_frame_size);
  Account();
}

void Stream::ExpectFrame(size_t size) {
  frame_size_ = size;
  if (reserved_ > 0) return;
  if (size > pool_.limits_.small_frame_bytes) {
    starved_ = true;
    pool_.Reserve(*this);
  } else {
    input_.reserve(size);
  }
}

void Stream::OnReserved() {
  starved_ = false;
  reserved_ = frame_size_;
  frame_age_ = 0;
  input_.reserve(frame_size_);
  AwaitInput();
}

void Stream::Flush() {
  if (!open()) return Free(output_);
  if (!flush_due_ || awaiting_output_) return;
  const Result<size_t> written = socket_->Write(std::string_view(output_).substr(output_sent_));
  if (!written) return Close(written.error());
  if (*written > 0) quiet_for_ = 0;
  output_sent_ += *written;

  if (output_sent_ < output_.size()) {
    if (output_sent_ > output_.size() / 2) output_.erase(0, std::exchange(output_sent_, 0));
    awaiting_output_ = true;
    socket_->WhenWritable([this] {
      awaiting_output_ = false;
      Flush();
    });
    return Account();
  }
  pool_.KeepAsSpare(output_);
  Free(output_);
  output_sent_ = 0;
  flush_due_ = false;
  if (finishing_) socket_->EndOutput();
  Account();
  OnDrained();
}

void Stream::Account() {
  if (!open()) return;
  const size_t input_bytes = reserved_ > 0 ? 0 : input_.capacity();
  pool_.Account(*this, input_bytes + output_.capacity() + socket_->bytes_held() + charged_);
}

void Stream::Sweep() {
  const StreamLimits& limits = pool_.limits_;
  const size_t input_before = std::exchange(input_at_last_sweep_, input_.size());
  // A delay of our own making is not held against the peer.
  const bool awaited = WantsInput() && !paused_;
  if (awaited || !output_.empty()) ++quiet_for_;
  if (awaited && !input_.empty()) ++frame_age_;

  if (finishing_ && output_.empty() && quiet_for_ > limits.finish_sweeps) {
    return Close({Code::kUnavailable, "finished"});
  }
  if (quiet_for_ > (silent_ ? limits.first_frame_sweeps : limits.idle_sweeps)) {
    return Close(
        {Code::kForbidden, std::string(output_.empty() ? kIdleReason : "it did not read")});
  }
  const bool keeps_others_waiting = reserved_ > 0 && !pool_.starved_.empty() && awaited &&
                                    frame_age_ > 1 &&
                                    input_.size() - input_before < limits.small_frame_bytes;
  if (frame_age_ > limits.frame_sweeps || keeps_others_waiting) {
    return Close({Code::kForbidden, "it sent a frame too slowly"});
  }
  Account();
}

}  // namespace settle::net
