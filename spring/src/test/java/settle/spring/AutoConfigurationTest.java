package settle.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The starter in an application that has little else. */
class AutoConfigurationTest {
  private final ApplicationContextRunner bare = new ApplicationContextRunner()
      .withClassLoader(new FilteredClassLoader("org.apache.rocketmq"))
      .withConfiguration(AutoConfigurations.of(SettleAutoConfiguration.class));

  @Test
  void givesLocksWithoutADatabaseOrRocketMq() {
    bare.withPropertyValues("settle.lock.max-hold=2h").run(context -> {
      assertThat(context).hasSingleBean(Locks.class).doesNotHaveBean(Outbox.class);
      assertThat(context.getBean(SettleProperties.class).lock())
          .isEqualTo(new SettleProperties.Lock(Duration.ofSeconds(30), Duration.ofHours(2)));
    });
  }

  @Test
  void refusesToStartWithATermInMistakenUnits() {
    bare.withPropertyValues("settle.lock.ttl=30").run(context -> assertThat(context).getFailure()
        .hasRootCauseMessage("settle.lock.ttl must be at least 1s, not 30ms"));
  }
}
