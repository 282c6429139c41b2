#include "net/tls_socket.h"

#include <algorithm>
#include <utility>

#include "base/check.h"

namespace settle::net {
namespace {

constexpr size_t kMostEncryptedAtOnce = 128 * kKiB;

// Ciphertext nearly always leaves at once, so a thread's sockets can pass one buffer around.
thread_local std::string spare_buffer;

}  // namespace

TlsSocket::TlsSocket(Loop& loop, std::unique_ptr<Socket> socket, Owned<SSL> ssl, std::string early)
    : loop_(loop), socket_(std::move(socket)), ssl_(std::move(ssl)), early_(std::move(early)) {
  BIO* transport = BIO_new(Transport());
  SETTLE_CHECK(transport != nullptr);
  BIO_set_data(transport, this);
  SSL_set_bio(ssl_.get(), transport, transport);
  // A client speaks first.
  may_have_more_ = SSL_is_server(ssl_.get()) == 0;
}

// OpenSSL reads from the socket, and writes to `unsent_`, so it never waits to write.
const BIO_METHOD* TlsSocket::Transport() {
  static const BIO_METHOD* const kMethod = [] {
    BIO_METHOD* method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "socket");
    SETTLE_CHECK(method != nullptr);
    BIO_meth_set_read_ex(method, [](BIO* bio, char* into, size_t size, size_t* read) {
      *read = static_cast<TlsSocket*>(BIO_get_data(bio))->ReadCiphertext({into, size});
      BIO_clear_retry_flags(bio);
      if (*read == 0) BIO_set_retry_read(bio);
      return static_cast<int>(*read > 0);
    });
    BIO_meth_set_write_ex(method, [](BIO* bio, const char* bytes, size_t size, size_t* written) {
      static_cast<TlsSocket*>(BIO_get_data(bio))->unsent_.append(bytes, size);
      *written = size;
      return 1;
    });
    BIO_meth_set_ctrl(method, [](BIO* /*bio*/, int command, long /*number*/, void* /*pointer*/) {
      return static_cast<long>(command == BIO_CTRL_FLUSH);
    });
    return method;
  }();
  return kMethod;
}

Result<size_t> TlsSocket::Read(std::span<char> into) {
  // Records need not hold any data, so a peer could otherwise keep the thread here.
  allowance_ = into.size() + kChunkBytes;
  size_t filled = 0;
  ERR_clear_error();
  for (int result = 1; result == 1 && filled < into.size() && !failure_;) {
    size_t read = 0;
    result = SSL_read_ex(ssl_.get(), into.data() + filled, into.size() - filled, &read);
    filled += read;
    NoteOutcome(result);
  }
  established_ = established_ || SSL_is_init_finished(ssl_.get()) == 1;
  held_by_ssl_ = EstimateHeldBySsl();
  WriteCiphertext();
  AwaitRoom();
  may_have_more_ = filled == into.size() || failure_;
  if (failure_ && filled == 0) return Fail(*failure_);
  return filled;
}

size_t TlsSocket::ReadCiphertext(std::span<char> into) {
  if (!early_.empty()) {
    const size_t taken = early_.copy(into.data(), into.size());
    early_.substr(taken).swap(early_);
    return taken;
  }
  if (allowance_ == 0) return 0;
  const Result<size_t> read = socket_->Read(into);
  if (!read) failure_ = read.error();
  const size_t size = read.value_or(0);
  // After a short read there is nothing left to ask for.
  allowance_ = size < into.size() ? 0 : allowance_ - std::min(allowance_, size);
  return size;
}

Result<size_t> TlsSocket::Write(std::string_view bytes) {
  size_t done = 0;
  ERR_clear_error();
  while (true) {
    WriteCiphertext();
    if (failure_) return Fail(*failure_);
    if (!established_ || !unsent_.empty()) return done;
    done += std::exchange(unreported_, 0);
    if (done == bytes.size()) return done;
    const std::string_view chunk = bytes.substr(done, kMostEncryptedAtOnce);
    unsent_.swap(spare_buffer);
    const int result = SSL_write_ex(ssl_.get(), chunk.data(), chunk.size(), &unreported_);
    NoteOutcome(result);
    if (result != 1 && !failure_) failure_ = {Code::kForbidden, "it began another handshake"};
  }
}

void TlsSocket::WriteCiphertext() {
  if (unsent_.empty()) return;
  const Result<size_t> written = socket_->Write(unsent_);
  if (!written && !failure_) failure_ = written.error();
  std::string used = std::exchange(unsent_, unsent_.substr(written.value_or(unsent_.size())));
  used.clear();
  if (used.capacity() > spare_buffer.capacity()) spare_buffer.swap(used);
}

void TlsSocket::NoteOutcome(int result) {
  if (result == 1) return;
  const int error = SSL_get_error(ssl_.get(), result);
  if (error == SSL_ERROR_WANT_READ) return;
  if (error == SSL_ERROR_ZERO_RETURN) {
    failure_ = {Code::kUnavailable, "closed by the other end"};
    return;
  }
  std::string reason = TakeOpenSslError();
  if (const long verdict = SSL_get_verify_result(ssl_.get()); verdict != X509_V_OK) {
    reason.append(": ").append(X509_verify_cert_error_string(verdict));
  }
  failure_ = {Code::kForbidden, "TLS failed: " + reason};
}

void TlsSocket::EndOutput() {
  if (established_ && !failure_ && (SSL_get_shutdown(ssl_.get()) & SSL_SENT_SHUTDOWN) == 0) {
    SSL_shutdown(ssl_.get());
    WriteCiphertext();
  }
  socket_->EndOutput();
}

void TlsSocket::WhenReadable(Task task) {
  if (!may_have_more_) return socket_->WhenReadable(std::move(task));
  loop_.Post([alive = std::weak_ptr(alive_), task = std::move(task)] {
    if (!alive.expired()) task();
  });
}

void TlsSocket::WhenWritable(Task task) {
  on_writable_ = std::move(task);
  AwaitRoom();
}

void TlsSocket::AwaitRoom() {
  const bool wanted = !unsent_.empty() || (on_writable_ && established_);
  if (!wanted || std::exchange(awaiting_room_, true)) return;
  socket_->WhenWritable([this] {
    awaiting_room_ = false;
    if (on_writable_ && established_) return std::exchange(on_writable_, nullptr)();
    WriteCiphertext();
    AwaitRoom();
  });
}

size_t TlsSocket::bytes_held() const { return early_.size() + unsent_.size() + held_by_ssl_; }

// OpenSSL does not say, so these are upper bounds. A peer can announce a hello of 128 KiB.
size_t TlsSocket::EstimateHeldBySsl() const {
  const bool in_hello = SSL_get_state(ssl_.get()) == TLS_ST_SR_CLNT_HELLO;
  const bool in_record =
      SSL_has_pending(ssl_.get()) == 1 || SSL_rstate_string(ssl_.get()) == std::string_view("RB");
  return (established_ ? 0 : 48 * kKiB) + (in_hello ? 176 * kKiB : 0) +
         (in_record ? kChunkBytes : 0);
}

}  // namespace settle::net
