package settle.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static settle.spring.Programs.PATIENCE;
import static settle.spring.Programs.await;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A lock whose holder, network or server fails. */
@Execution(ExecutionMode.CONCURRENT)
class LockFailureTest extends LockFixture {
  /** Locks, prints its token, and at the end of its input prints whether it still holds. */
  static final class Holder {
    public static void main(String[] arguments) throws Exception {
      FencedLock lock = locksAt(arguments[0], PATIENCE).get("job", SHORT_TTL, HOUR);
      lock.lock();
      System.out.println(lock.token());
      System.in.readAllBytes();
      System.out.println("held: " + lock.isHeldByCurrentThread());
    }
  }

  @Test
  void outlastsLostReplies() throws Exception {
    try (LossyProxy proxy = new LossyProxy(server)) {
      FencedLock distant = locksAt(proxy.url(), PATIENCE).get("job", SHORT_TTL, HOUR);
      assertThat(distant.tryLock()).isTrue();
      assertThat(anotherTakesIt(SHORT_TTL.plusSeconds(1))).isZero();
      distant.unlock();

      assertThat(proxy.lostReplies).hasSize(3);
      assertThat(anotherTakesIt(Duration.ZERO)).isPositive();
    }
  }

  @Test
  void keepsItsHolderAndItsWaiterThroughARestart() throws Exception {
    lock.lock();
    long token = lock.token();
    FutureTask<Long> waiter = inAnotherThread(() -> anotherTakesIt(PATIENCE));
    awaitWaiters(1);

    server.kill();
    server.start();

    awaitWaiters(1);
    assertThat(listed().required("token").asLong()).isEqualTo(token);
    lock.unlock();
    assertThat(waiter.get()).isGreaterThan(token);
  }

  @Test
  void goesOnRenewingAfterARestart() throws Exception {
    Duration ttl = Duration.ofSeconds(8);
    locks.get("job", ttl, HOUR).lock();
    server.kill();
    server.start();
    assertThat(anotherTakesIt(ttl.plusSeconds(1))).isZero();
    lock.unlock();
  }

  @Test
  void isLostForGoodWhileTheServerIsPaused() throws Exception {
    locks.get("job", SHORT_TTL, HOUR).lock();
    long token = lock.token();
    var loss = lossOf(lock);

    server.signal("STOP");
    assertThat(loss.get()).hasMessageContaining("could not be renewed");
    server.signal("CONT");

    assertThat(lock.isHeldByCurrentThread()).isFalse();
    assertThatThrownBy(lock::token).isInstanceOf(LockLostException.class);
    assertThatThrownBy(lock::lock).isInstanceOf(LockLostException.class);
    assertThatThrownBy(lock::unlock).isInstanceOf(LockLostException.class);
    lock.lock();
    assertThat(lock.token()).isGreaterThan(token);
  }

  @Test
  void aPausedHolderKnowsAsSoonAsItWakes() throws Exception {
    Process holder = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-Xmx32m",
        "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"),
        Holder.class.getName(), server.url()).start();
    try {
      long token = Long.parseLong(holder.inputReader().readLine());
      Programs.signal(holder, "STOP");
      assertThat(anotherTakesIt(PATIENCE)).isGreaterThan(token);
      holder.getOutputStream().close();
      Programs.signal(holder, "CONT");
      assertThat(holder.inputReader().lines()).contains("held: false");
    } finally {
      holder.destroyForcibly();
    }
  }

  @Test
  void tellsItsHolderOfAForcedReleaseAndSparesTheNextHolder() throws Exception {
    locks.get("job", SHORT_TTL, HOUR).lock();
    var loss = lossOf(lock);
    server.post("/v1/locks/job/force-release", Map.of("actor", "test", "note", "stuck"));
    long next = server.post("/v1/locks/job/acquire", Map.of("ttl_ms", HOUR.toMillis()))
        .required("token").asLong();

    assertThat(loss.get()).hasMessageContaining("by force");
    assertThatThrownBy(lock::unlock).isInstanceOf(LockLostException.class);
    assertThat(anotherTakesIt(Duration.ofSeconds(1))).isZero();
    assertThat(listed().required("token").asLong()).isEqualTo(next);
  }

  @Test
  void unlockReportsALossThatNoRenewalHasFound() throws Exception {
    lock.lock();
    server.post("/v1/locks/job/force-release", Map.of("actor", "test", "note", "stuck"));
    assertThatThrownBy(lock::unlock).isInstanceOf(LockLostException.class);
  }

  @Test
  void isFreedWhenItsThreadEnds() throws Exception {
    var loss = inAnotherThread(() -> {
      locks.get("job", SHORT_TTL, HOUR).lock();
      return lossOf(lock);
    }).get();
    assertThat(anotherTakesIt(PATIENCE)).isPositive();
    assertThat(loss.get()).hasMessageContaining("ended without unlocking");
  }

  @Test
  void endsAtItsMaxHoldAndTellsItsHolderFirst() throws Exception {
    locks.get("job", SHORT_TTL, SHORT_TTL.plusSeconds(1)).lock();
    CompletableFuture<LockLostException> loss = lossOf(lock);
    assertThat(anotherTakesIt(PATIENCE)).isPositive();
    assertThat(lock.isHeldByCurrentThread()).isFalse();
    assertThat(loss.get()).hasMessageContaining("max-hold");
  }

  @Test
  void doesNotTakeSilenceForAnotherHolder() throws Exception {
    FencedLock impatient = locksAt(server.url(), Duration.ofSeconds(1)).get("job", SHORT_TTL, HOUR);
    server.signal("STOP");
    assertThatThrownBy(impatient::tryLock)
        .isInstanceOf(SettleException.class).hasMessageContaining(server.url());
    server.signal("CONT");
    assertThat(lock.tryLock(PATIENCE.toSeconds(), SECONDS)).isTrue();
  }

  @Test
  void renewsAGrantThatCameLate() throws Exception {
    server.signal("STOP");
    long resumeAt = System.nanoTime() + SHORT_TTL.plusSeconds(1).toNanos();
    FutureTask<Boolean> waiter = inAnotherThread(() -> {
      locks.get("job", SHORT_TTL, HOUR).lock();
      return lock.isHeldByCurrentThread();
    });
    await().until(() -> System.nanoTime() - resumeAt > 0);
    server.signal("CONT");
    assertThat(waiter.get()).isTrue();
  }
}
