package settle.spring;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.springframework.util.Assert;

/** Makes the locks of one server. Two that it makes with one name are the same lock. */
public final class Locks {
  private final ThreadLocal<Map<String, Hold>> holds = ThreadLocal.withInitial(HashMap::new);
  private final LockApi api;
  private final SettleProperties.Lock defaults;
  private final String label;

  /** The server lists {@code application}, with the process id, as the holder of its locks. */
  public Locks(SettleProperties properties, String application) {
    this.api = new LockApi(properties);
    this.defaults = properties.lock();
    this.label = application + " (pid " + ProcessHandle.current().pid() + ")";
  }

  public FencedLock get(String name) {
    return get(name, defaults.ttl(), defaults.maxHold());
  }

  /** A lock with terms other than {@code settle.lock.ttl} and {@code settle.lock.max-hold}. */
  public FencedLock get(String name, Duration ttl, Duration maxHold) {
    Assert.hasLength(name, "a lock's name must not be empty");
    return new FencedLock(this, name, new SettleProperties.Lock(ttl, maxHold));
  }

  /** What the calling thread has locked and not yet unlocked, by name. */
  Map<String, Hold> ownHolds() {
    return holds.get();
  }

  /** Returns null if others held the lock throughout {@code wait}. */
  Hold acquire(String name, SettleProperties.Lock terms, Thread owner, Duration wait)
      throws InterruptedException {
    Deadline deadline = Deadline.now().plus(wait);
    do {
      Hold hold = new Hold(api, name, terms, owner);
      if (hold.acquire(label, deadline)) {
        return hold;
      }
    } while (!deadline.hasPassed());
    return null;
  }
}
