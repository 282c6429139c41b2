package settle.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The contract of a Lock, while nothing fails. */
class LockTest extends LockFixture {
  @Test
  void hasOneHolderAtATimeWithGrowingTokens() throws Exception {
    AtomicInteger holders = new AtomicInteger();
    List<Long> tokens = new CopyOnWriteArrayList<>();
    List<FutureTask<?>> workers = new ArrayList<>();
    for (int worker = 0; worker < 4; worker++) {
      workers.add(inAnotherThread(() -> {
        for (int round = 0; round < 15; round++) {
          lock.lock();
          assertThat(holders.incrementAndGet()).isOne();
          tokens.add(lock.token());
          assertThat(listed().required("token").asLong()).isEqualTo(lock.token());
          holders.decrementAndGet();
          lock.unlock();
        }
        return null;
      }));
    }
    for (FutureTask<?> worker : workers) {
      worker.get();
    }
    assertThat(tokens).hasSize(60).doesNotHaveDuplicates().isSorted();
  }

  @Test
  void isReenteredByNameAndFreedByTheLastUnlock() throws Exception {
    lock.lock();
    long token = lock.token();
    FencedLock same = locks.get("job");
    assertThat(same.tryLock()).isTrue();
    assertThat(same.token()).isEqualTo(token);

    lock.unlock();
    assertThat(anotherTakesIt(Duration.ZERO)).isZero();
    same.unlock();
    assertThat(lock.isHeldByCurrentThread()).isFalse();
    assertThat(anotherTakesIt(Duration.ZERO)).isGreaterThan(token);
  }

  @Test
  void isUnlockedOnlyByItsThread() throws Exception {
    lock.lock();
    inAnotherThread(() -> assertThatThrownBy(lock::unlock)
        .isExactlyInstanceOf(IllegalMonitorStateException.class)).get();
    assertThat(anotherTakesIt(Duration.ZERO)).isZero();
  }

  @Test
  void servesWaitersInOrderAndKeepsThePlaceOfAnUninterruptibleOne() throws Exception {
    lock.lock();
    List<String> served = new CopyOnWriteArrayList<>();
    List<Thread> waiters = new ArrayList<>();
    for (String name : List.of("first", "second", "third")) {
      Thread waiter = new Thread(() -> {
        lock.lock();
        served.add(name + (Thread.currentThread().isInterrupted() ? ", interrupted" : ""));
        lock.unlock();
      });
      waiter.start();
      waiters.add(waiter);
      awaitWaiters(waiters.size());
    }
    waiters.get(0).interrupt();
    lock.unlock();
    for (Thread waiter : waiters) {
      waiter.join();
    }
    assertThat(served).containsExactly("first, interrupted", "second", "third");
    assertThat(listed()).isEmpty();
  }

  @Test
  void anInterruptedWaiterLeavesTheLine() throws Exception {
    lock.lock();
    FutureTask<?> waiter = inAnotherThread(() -> {
      lock.lockInterruptibly();
      return null;
    });
    awaitWaiters(1);
    waiter.cancel(true);
    awaitWaiters(0);
    lock.unlock();
    assertThat(anotherTakesIt(Duration.ZERO)).isPositive();
  }

  @Test
  void isRenewedPastItsTerm() throws Exception {
    locks.get("job", SHORT_TTL, HOUR).lock();
    assertThat(anotherTakesIt(SHORT_TTL.plusSeconds(1))).isZero();
    assertThat(lock.isHeldByCurrentThread()).isTrue();
    lock.unlock();
  }

  @Test
  void takesAnyTextAsAName() throws Exception {
    String name = "order/7 ?#%+订单";
    locks.get(name).lock();
    assertThat(listed().required("name").asText()).isEqualTo(name);
  }

  @Test
  void namesWhatIsWrong() {
    assertThatThrownBy(() -> locks.get("x".repeat(256)).lock())
        .isInstanceOf(SettleException.class).hasMessageContaining("'name'");
    assertThatThrownBy(() -> locks.get("job", Duration.ofMillis(30), HOUR))
        .hasMessage("settle.lock.ttl must be at least 1s, not 30ms");
    assertThatThrownBy(() -> locksAt("ftp://127.0.0.1", HOUR))
        .hasMessageStartingWith("settle.server");
  }
}
