package settle.harness;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Polls for what a server does in its own time. An exception counts as "not yet". */
public final class Await {
  /** Long enough for a loaded machine. Only a failing test waits this long. */
  public static final Duration PATIENCE = Duration.ofSeconds(40);

  /** Shorter than the timers that clients fall back on: 15 s for a pull, 20 s for a rebalance. */
  public static final Duration PROMPTLY = Duration.ofSeconds(10);

  private static final int POLL_MILLIS = 50;

  /** Code that throws until the awaited state is reached. */
  public interface Check {
    void run() throws Exception;
  }

  private Await() {}

  public static void until(String what, Callable<Boolean> condition) {
    until(what, PATIENCE, condition);
  }

  public static void until(String what, Duration limit, Callable<Boolean> condition) {
    eventually(limit, () -> {
      if (!condition.call()) {
        throw new AssertionError("expected that " + what);
      }
    });
  }

  /** For a state that shows nowhere, such as a timer that has passed while the server is down. */
  public static void time(long atMillis) {
    until("the time has come", () -> System.currentTimeMillis() > atMillis);
  }

  public static void eventually(Check check) {
    eventually(PATIENCE, check);
  }

  public static void eventually(Duration limit, Check check) {
    long deadline = System.nanoTime() + limit.toNanos();
    while (true) {
      try {
        check.run();
        return;
      } catch (Exception | AssertionError notYet) {
        if (System.nanoTime() - deadline > 0) {
          throw new AssertionError("after " + limit.toSeconds() + " s: " + notYet, notYet);
        }
      }
      try {
        Thread.sleep(POLL_MILLIS);
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
        throw new AssertionError("interrupted", interrupted);
      }
    }
  }
}
