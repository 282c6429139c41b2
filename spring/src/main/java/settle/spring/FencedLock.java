package settle.spring;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;

/**
 * A lock on the server: fair, re-entrant for its thread, and renewed in the background.
 *
 * <p>Unlike a lock in memory it can be lost, and a paused holder cannot know that. So pass {@link
 * #token} with every write, and have the resource refuse a token older than one it has seen.
 *
 * <p>Once it is lost, {@code token}, {@code unlock} and re-entry throw {@link LockLostException}.
 * The thread can lock it afresh when it has unlocked as often as it locked.
 */
public final class FencedLock implements Lock {
  private final Locks locks;
  private final String name;
  private final SettleProperties.Lock terms;

  FencedLock(Locks locks, String name, SettleProperties.Lock terms) {
    this.locks = locks;
    this.name = name;
    this.terms = terms;
  }

  /** Waits for as long as it takes, through an outage of the server too. */
  @Override
  public void lock() {
    enterUninterruptibly(Deadline.FOREVER);
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    tryLock(Deadline.FOREVER.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** False means that another holds it. No answer from the server is a {@link SettleException}. */
  @Override
  public boolean tryLock() {
    return enterUninterruptibly(Duration.ZERO);
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Duration wait = Duration.ofNanos(Math.max(0, unit.toNanos(time)));
    return reenter() || adopt(locks.acquire(name, terms, Thread.currentThread(), wait));
  }

  /** If the server does not answer, this logs a warning and leaves the lock to expire. */
  @Override
  public void unlock() {
    Hold hold = ownHold();
    if (--hold.entries > 0) {
      hold.requireHeld();
      return;
    }
    locks.ownHolds().remove(name);
    hold.release();
  }

  /** The fencing token: greater than that of every earlier holder, and the same on re-entry. */
  public long token() {
    Hold hold = ownHold();
    hold.requireHeld();
    return hold.token();
  }

  /** False once the lock is lost. It makes no request, so a loop can ask often. */
  public boolean isHeldByCurrentThread() {
    Hold hold = locks.ownHolds().get(name);
    return hold != null && !hold.isLost();
  }

  /** Calls {@code listener} on another thread if this thread's present hold is or gets lost. */
  public void onLost(Consumer<LockLostException> listener) {
    ownHold().onLost(listener);
  }

  @Override
  public Condition newCondition() {
    throw new UnsupportedOperationException("a FencedLock has no conditions");
  }

  private boolean enterUninterruptibly(Duration wait) {
    Thread owner = Thread.currentThread();
    return reenter()
        || adopt(Background.uninterruptibly(() -> locks.acquire(name, terms, owner, wait)));
  }

  private boolean reenter() {
    Hold hold = locks.ownHolds().get(name);
    if (hold != null) {
      hold.requireHeld();
      hold.entries++;
    }
    return hold != null;
  }

  private boolean adopt(Hold hold) {
    if (hold != null) {
      locks.ownHolds().put(name, hold);
    }
    return hold != null;
  }

  private Hold ownHold() {
    Hold hold = locks.ownHolds().get(name);
    if (hold == null) {
      throw new IllegalMonitorStateException("this thread does not hold lock '" + name + "'");
    }
    return hold;
  }
}
