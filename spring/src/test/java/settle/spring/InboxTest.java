package settle.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static settle.spring.Programs.await;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.transaction.UnexpectedRollbackException;

/** The inbox's SQL, with keys given by hand. */
class InboxTest {
  @ParameterizedTest
  @MethodSource(Application.EACH)
  void runsOneOfManyConcurrentDuplicates(Application app) throws Exception {
    CyclicBarrier together = new CyclicBarrier(8);
    List<FutureTask<Integer>> racers = Stream.generate(() -> LockFixture.inAnotherThread(() -> {
      int wins = 0;
      for (int round = 0; round < 10; round++) {
        together.await();
        wins += handle(app, "race-" + round) ? 1 : 0;
      }
      return wins;
    })).limit(together.getParties()).toList();

    int wins = 0;
    for (FutureTask<Integer> racer : racers) {
      wins += racer.get();
    }
    assertThat(wins).isEqualTo(10);
    for (int round = 0; round < 10; round++) {
      assertThat(app.effects("race-" + round)).isOne();
    }
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void aDuplicateWaitsAndTakesOverFromARollback(Application app) {
    CompletableFuture<Boolean> duplicate = app.transaction().execute(status -> {
      assertThat(handle(app, "undone")).isTrue();
      var second = CompletableFuture.supplyAsync(() -> handle(app, "undone"));
      await().until(() -> second.isDone() || isAnInsertRunning(app));
      assertThat(second).isNotDone();
      status.setRollbackOnly();
      return second;
    });
    assertThat(duplicate.join()).isTrue();
    assertThat(app.effects("undone")).isOne();
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void aFailureThatTheCallerCatchesStillLeavesNoRow(Application app) {
    Runnable failing = () -> {
      throw new ArithmeticException();
    };
    assertThatThrownBy(() -> app.commit(() ->
        assertThatThrownBy(() -> app.inbox.once("group", "topic", "caught", failing))
            .isInstanceOf(ArithmeticException.class)))
        .isInstanceOf(UnexpectedRollbackException.class);
    assertThat(handle(app, "caught")).isTrue();
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void aRepeatLeavesTheTransactionUsable(Application app) {
    handle(app, "repeated");
    app.commit(() -> {
      assertThat(handle(app, "repeated")).isFalse();
      app.effect("after a repeat").run();
    });
    assertThat(app.effects("after a repeat")).isOne();
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void comparesEachPartAsBytes(Application app) {
    List<String> names = List.of("e", "E", "e ", "é", "e'--", "e\\", "😀", "😁");
    app.commit(() -> {
      for (boolean isFirst : List.of(true, false)) {
        for (String name : names) {
          assertThat(app.inbox.once(name, "t", "k", () -> {})).isEqualTo(isFirst);
          assertThat(app.inbox.once("g", name, "k", () -> {})).isEqualTo(isFirst);
          assertThat(app.inbox.once("g", "t", name + "\0", () -> {})).isEqualTo(isFirst);
        }
      }
    });
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void refusesWhatItCannotTellApart(Application app) {
    assertThat(handle(app, "k".repeat(255))).isTrue();
    assertThatThrownBy(() -> handle(app, "k".repeat(256))).hasMessageStartingWith("field 'key'");
    assertThatThrownBy(() -> handle(app, "")).hasMessageStartingWith("field 'key'");
    assertThatThrownBy(() -> app.commit(() -> app.inbox.once(() -> {})))
        .hasMessageContaining("no listener and no callback");
  }

  private static boolean handle(Application app, String key) {
    return app.transaction()
        .execute(status -> app.inbox.once("group", "topic", key, app.effect(key)));
  }

  private static boolean isAnInsertRunning(Application app) {
    String waiting = app.isPostgres
        ? "SELECT count(*) FROM pg_locks WHERE NOT granted"
        : "SELECT count(*) FROM information_schema.processlist WHERE info LIKE 'INSERT INTO%'";
    return app.jdbc.queryForObject(waiting, Integer.class) > 0;
  }
}
