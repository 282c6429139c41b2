package settle.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Neither the outbox nor the inbox writes a row that would not commit with the caller's work. */
class TransactionTest {
  @ParameterizedTest
  @MethodSource(Application.EACH)
  void refusesToRunWithoutOne(Application app) {
    expectRefusal(app, Runnable::run);
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void refusesASuspendedOne(Application app) {
    var suspending = new TransactionTemplate(app.transaction().getTransactionManager());
    suspending.setPropagationBehavior(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
    expectRefusal(app, calls -> app.commit(() -> suspending.executeWithoutResult(status -> {
      app.effects("any query binds a connection");
      calls.run();
    })));
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void refusesOneOnAnotherDataSource(Application app) {
    var other = new JdbcTransactionManager(new DelegatingDataSource(app.jdbc.getDataSource()));
    expectRefusal(app, calls -> new TransactionTemplate(other).executeWithoutResult(status -> {
      app.effects("any query binds a connection");
      calls.run();
    }));
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void refusesOneThatHasCompleted(Application app) {
    expectRefusal(app, calls -> app.commit(() ->
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
          @Override
          public void afterCompletion(int status) {
            calls.run();
          }
        })));
  }

  @ParameterizedTest
  @MethodSource(Application.EACH)
  void refusesOneThatHasJustCommitted(Application app) {
    expectRefusal(app, calls -> app.commit(() ->
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            calls.run();
          }
        })));
  }

  private static void expectRefusal(Application app, Consumer<Runnable> setting) {
    List<Throwable> thrown = new ArrayList<>();
    setting.accept(() -> {
      thrown.add(catchThrowable(() -> app.outbox.publish("refused", "body")));
      thrown.add(catchThrowable(() -> app.inbox.once("g", "t", "refused", app.effect("refused"))));
    });
    assertThat(thrown).hasSize(2).allSatisfy(refusal -> assertThat(refusal)
        .isInstanceOf(IllegalTransactionStateException.class)
        .hasMessageContaining("@Transactional"));
    assertThat(app.effects("refused")).isZero();
  }
}
