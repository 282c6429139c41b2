#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/units.h"
#include "net/openssl.h"
#include "net/socket.h"

namespace settle::net {

// Encrypts another socket. Its owner must keep reading, which drives the handshake, and must offer
// again the bytes that a Write() did not take. A Stream does both.
class TlsSocket final : public Socket {
 public:
  // The most ciphertext that is read at once.
  static constexpr size_t kChunkBytes = 64 * kKiB;

  // `early` has been read from `socket` already.
  TlsSocket(Loop& loop, std::unique_ptr<Socket> socket, Owned<SSL> ssl, std::string early);

  Result<size_t> Read(std::span<char> into) override;
  Result<size_t> Write(std::string_view bytes) override;
  void EndOutput() override;
  void WhenReadable(Task task) override;
  void WhenWritable(Task task) override;

  [[nodiscard]] Address local() const override { return socket_->local(); }
  [[nodiscard]] Address peer() const override { return socket_->peer(); }
  [[nodiscard]] bool encrypted() const override { return true; }
  [[nodiscard]] size_t bytes_held() const override;

 private:
  static const BIO_METHOD* Transport();
  size_t ReadCiphertext(std::span<char> into);
  void WriteCiphertext();
  void AwaitRoom();
  void NoteOutcome(int result);
  [[nodiscard]] size_t EstimateHeldBySsl() const;

  Loop& loop_;
  std::unique_ptr<Socket> socket_;
  Owned<SSL> ssl_;
  std::optional<Error> failure_;
  bool established_ = false;
  size_t held_by_ssl_ = 0;  // As of the last Read().

  std::string early_;
  size_t allowance_ = 0;        // Of ciphertext, for the rest of this Read().
  bool may_have_more_ = false;  // Reading is worth trying, whether or not more arrives.

  std::string unsent_;
  size_t unreported_ = 0;  // Plaintext that is encrypted, but that no Write() has yet owned to.
  Task on_writable_;
  bool awaiting_room_ = false;

  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace settle::net
