package settle.spring;

import java.time.Duration;

/** A moment on the monotonic clock. */
record Deadline(long nanoTime) {
  /** Far enough to mean never, and near enough for sums not to overflow. */
  static final Duration FOREVER = Duration.ofDays(36_500);

  static Deadline now() {
    return new Deadline(System.nanoTime());
  }

  Deadline plus(Duration time) {
    return new Deadline(nanoTime + Math.min(time.toNanos(), FOREVER.toNanos()));
  }

  boolean hasPassed() {
    return System.nanoTime() - nanoTime >= 0;
  }

  /** The time that is left, from zero to {@code most}. */
  Duration left(Duration most) {
    return Duration.ofNanos(Math.max(0, Math.min(nanoTime - System.nanoTime(), most.toNanos())));
  }
}
