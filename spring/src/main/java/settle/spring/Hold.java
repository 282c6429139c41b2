package settle.spring;

import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** One grant of a lock to one thread, renewed until it is released or lost. Lost is for good. */
final class Hold {
  private static final Log LOG = LogFactory.getLog(FencedLock.class);
  private static final String TAKEN_AWAY = "it expired at the server, or was released by force";

  private final LockApi api;
  private final String name;
  private final SettleProperties.Lock terms;
  private final Thread owner;
  private final String secret = UUID.randomUUID().toString();
  private final CountDownLatch ended = new CountDownLatch(1);
  private final CompletableFuture<String> loss = new CompletableFuture<>();
  private volatile LockApi.Grant grant;

  /** How many times the owner has locked it. Only the owner touches this. */
  int entries = 1;

  Hold(LockApi api, String name, SettleProperties.Lock terms, Thread owner) {
    this.api = api;
    this.name = name;
    this.terms = terms;
    this.owner = owner;
  }

  /** Asks for the lock, and starts to renew it if it is granted. Call it once. */
  boolean acquire(String label, Deadline deadline) throws InterruptedException {
    try {
      Optional<LockApi.Grant> granted = api.acquire(name, secret, terms, label, deadline);
      // A grant that was long on its way may have run out.
      if (granted.isPresent() && granted.get().since().plus(renewalPeriod()).hasPassed()) {
        granted = api.renew(name, secret, api.giveUp());
      }
      if (granted.isEmpty()) {
        return false;
      }
      grant = granted.get();
      Background.THREADS.execute(this::keep);
      return true;
    } catch (InterruptedException | RuntimeException failure) {
      api.abandon(name, secret);
      throw failure;
    }
  }

  long token() {
    return grant.token();
  }

  /** Until release. Reads the clock itself: after a pause, the owner may be first to wake. */
  boolean isLost() {
    if (trustedUntil().hasPassed()) {
      lose(grant.ttl().compareTo(terms.ttl()) < 0
          ? "it was held for as long as its max-hold allows"
          : "it could not be renewed in time");
    }
    return ended.getCount() == 0;
  }

  void requireHeld() {
    if (isLost()) {
      throw new LockLostException(name, loss.join());
    }
  }

  void onLost(Consumer<LockLostException> listener) {
    loss.thenAccept(reason ->
        Background.THREADS.execute(() -> listener.accept(new LockLostException(name, reason))));
  }

  /** Throws if the lock was lost first. */
  void release() {
    if (isLost() || !end()) {
      api.abandon(name, secret);
      throw new LockLostException(name, loss.join());
    }
    try {
      if (!Background.uninterruptibly(() -> api.release(name, secret))) {
        throw new LockLostException(name, TAKEN_AWAY);
      }
    } catch (SettleException failure) {
      // The owner's work was covered to its end, and must not look as if it had failed.
      LOG.warn("lock '" + name + "' could not be released, and is left to expire", failure);
    }
  }

  // However this ends, short of a release, the lock is reported lost.
  private void keep() {
    try {
      while (!ended.await(untilRenewal().toNanos(), TimeUnit.NANOSECONDS) && !isLost()) {
        if (owner.isAlive()) {
          api.renew(name, secret, trustedUntil())
              .ifPresentOrElse(renewed -> grant = renewed, () -> lose(TAKEN_AWAY));
        } else if (lose("the thread '" + owner.getName() + "' ended without unlocking it")) {
          api.abandon(name, secret);
        }
      }
    } catch (InterruptedException | RuntimeException failure) {
      lose("it could not be renewed: " + failure.getMessage());
    } finally {
      lose("its renewals stopped");
    }
  }

  private Duration renewalPeriod() {
    return terms.ttl().dividedBy(3);
  }

  private Duration untilRenewal() {
    return grant.since().plus(renewalPeriod()).left(trustedUntil().left(Deadline.FOREVER));
  }

  // The last fifth of a term is the owner's time to stop, and covers clocks that run unevenly.
  private Deadline trustedUntil() {
    LockApi.Grant latest = grant;
    return latest.since().plus(latest.ttl().minus(terms.ttl().dividedBy(5)));
  }

  private boolean lose(String reason) {
    if (!end()) {
      return false;
    }
    loss.complete(reason);
    LOG.warn("lock '" + name + "' was lost: " + reason);
    return true;
  }

  /** A hold ends once, by release or by loss. Returns true to the one that ended it. */
  private synchronized boolean end() {
    boolean wasOpen = ended.getCount() > 0;
    ended.countDown();
    return wasOpen;
  }
}
