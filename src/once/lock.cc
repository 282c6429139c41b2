#include "settle/lock.h"

#include "once/fields.h"
#include "once/keeper.h"

namespace settle {
namespace {

Status CheckLockRequest(std::string_view name, const LockOptions& options) {
  SETTLE_TRY(once::CheckName("name", name, once::kMaxNameBytes));
  SETTLE_TRY(once::CheckText("owner", options.owner, once::kMaxNameBytes));
  SETTLE_TRY(once::CheckDuration("ttl", options.ttl, 100ms, 24h));
  SETTLE_TRY(once::CheckDuration("wait", options.wait, 0ms, 24h));
  SETTLE_TRY(once::CheckDuration("min_hold", options.min_hold, 0ms, 24h));
  if (!options.max_hold) return {};
  return once::CheckDuration("max_hold", *options.max_hold, std::max(options.min_hold, 1ms),
                             std::chrono::days(365));
}

tl::unexpected<Error> AlreadyReleased() {
  return Fail(Code::kConflict, "the lock has been released");
}

}  // namespace

Lock::Lock(std::shared_ptr<once::Keeper> keeper, std::shared_ptr<once::Hold> hold)
    : keeper_(std::move(keeper)),
      hold_(std::move(hold)),
      token_(hold_->token()),
      lost_(hold_->lost()) {}

Lock& Lock::operator=(Lock&& other) noexcept {
  Lock taken(std::move(other));
  std::swap(keeper_, taken.keeper_);
  std::swap(hold_, taken.hold_);
  token_ = taken.token_;
  lost_ = taken.lost_;
  return *this;
}

Lock::~Lock() {
  if (hold_) (void)Release();
}

Status Lock::Check() const { return hold_ ? hold_->Check() : AlreadyReleased(); }

std::chrono::milliseconds Lock::time_left() const { return hold_ ? hold_->TimeLeft() : 0ms; }

Status Lock::Release() {
  if (!hold_) return AlreadyReleased();
  Status released = keeper_->Leave(*hold_);
  hold_.reset();
  keeper_.reset();
  return released;
}

LockClient::LockClient(std::unique_ptr<once::LockStore> store)
    : keeper_(std::make_shared<once::Keeper>(std::move(store))) {}

Result<Lock> LockClient::Acquire(std::string_view name, const LockOptions& options) const {
  SETTLE_TRY(CheckLockRequest(name, options));
  SETTLE_ASSIGN(std::shared_ptr<once::Hold> hold, keeper_->Enter(name, options));
  return Lock(keeper_, std::move(hold));
}

}  // namespace settle
