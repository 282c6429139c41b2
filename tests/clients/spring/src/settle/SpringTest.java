package settle;

import java.util.ArrayList;
import java.util.List;
import org.apache.rocketmq.spring.core.RocketMQTemplate;
import org.junit.jupiter.api.AfterEach;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import settle.harness.ClientTest;
import settle.harness.Clients;

/** Starts Spring Boot applications for a test, and closes them with it. */
abstract class SpringTest extends ClientTest {
  /** The test's own names, for a listener's annotation. */
  static final String TOPIC = "${test.topic}";
  static final String GROUP = "${test.group}";

  @EnableAutoConfiguration
  static class Application {}

  private final List<ConfigurableApplicationContext> applications = new ArrayList<>();

  /** Starts an application with a producer that never resends, and returns its template. */
  RocketMQTemplate template(String... properties) {
    return producing(application().properties(properties)).getBean(RocketMQTemplate.class);
  }

  /** Starts an application with such a producer and this bean. */
  ConfigurableApplicationContext producing(Class<?> bean) {
    return producing(application().sources(bean));
  }

  /** Starts an application with this listener, and returns it once it reads the topic. */
  <T extends Listener> T listener(Class<T> type, String... properties) {
    T listener = run(application().sources(type).properties(properties)).getBean(type);
    listener.awaitQueues(topic);
    return listener;
  }

  @AfterEach
  void closeApplications() {
    applications.forEach(ConfigurableApplicationContext::close);
  }

  private SpringApplicationBuilder application() {
    return new SpringApplicationBuilder(Application.class).properties(
        "spring.main.banner-mode=off",
        "logging.level.root=warn",
        "rocketmq.name-server=" + server.nameServer(),
        "test.topic=" + topic,
        "test.group=" + group);
  }

  private ConfigurableApplicationContext producing(SpringApplicationBuilder builder) {
    return run(builder.properties(
        "rocketmq.producer.group=" + Clients.unique("producers"),
        "rocketmq.producer.send-message-timeout=20000",
        "rocketmq.producer.retry-times-when-send-failed=0",
        "rocketmq.producer.retry-times-when-send-async-failed=0"));
  }

  private ConfigurableApplicationContext run(SpringApplicationBuilder builder) {
    // Each start sets up the JVM's logging afresh, which two cannot do at once.
    synchronized (SpringTest.class) {
      ConfigurableApplicationContext application = builder.run();
      applications.add(application);
      return application;
    }
  }
}
