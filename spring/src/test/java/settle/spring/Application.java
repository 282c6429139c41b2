package settle.spring;

import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** A real database, a server that relays its outbox, and a Spring Boot application on both. */
final class Application {
  /** For a parameterized test that runs on each database. */
  static final String EACH = "settle.spring.Application#each";

  private static final String SCRIPT = "../scripts/database";
  private static final Map<String, Application> STARTED = new ConcurrentHashMap<>();

  @EnableAutoConfiguration
  @Import({Receivers.class, Receivers.Concurrent.class, Receivers.Orderly.class})
  static class Beans {}

  final boolean isPostgres;
  final Server server;
  final ConfigurableApplicationContext context;
  final Outbox outbox;
  final Inbox inbox;
  final JdbcTemplate jdbc;

  private Application(String kind) {
    Path folder = Programs.newFolder();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(folder)));
    String url = Programs.run(SCRIPT, "start", kind, folder.toString());
    isPostgres = kind.equals("postgres");
    String schema = Programs.run(Programs.SETTLE, "outbox", "schema", isPostgres ? kind : "mysql");
    Programs.feed(schema + "\nCREATE TABLE effects (name VARCHAR(255) NOT NULL);",
        SCRIPT, "sql", folder.toString());
    server = new Server("--outbox", "test=" + url);
    context = new SpringApplicationBuilder(Beans.class).registerShutdownHook(false).properties(
        "spring.main.banner-mode=off",
        "logging.level.root=error",
        "server.address=127.0.0.1",
        "server.port=0",
        "spring.datasource.url=jdbc:%s://127.0.0.1:%d/settle"
            .formatted(isPostgres ? "postgresql" : kind, URI.create(url).getPort()),
        "spring.datasource.username=settle",
        "spring.datasource.password=settle",
        "rocketmq.name-server=" + server.nameServer(),
        "rocketmq.producer.group=producers",
        "rocketmq.producer.send-message-timeout=30000",
        "rocketmq.producer.instance-name=" + kind,
        "settle.server=" + server.url()).run();
    outbox = context.getBean(Outbox.class);
    inbox = context.getBean(Inbox.class);
    jdbc = context.getBean(JdbcTemplate.class);
  }

  /** They start on first use, and end with the JVM. */
  static Stream<Named<Application>> each() {
    return Stream.of("postgres", "mariadb")
        .map(kind -> Named.of(kind, STARTED.computeIfAbsent(kind, Application::new)));
  }

  TransactionTemplate transaction() {
    return context.getBean(TransactionTemplate.class);
  }

  void commit(Runnable work) {
    transaction().executeWithoutResult(status -> work.run());
  }

  /** A handler that leaves one row each time that it commits. */
  Runnable effect(String name) {
    return () -> jdbc.update("INSERT INTO effects VALUES (?)", name);
  }

  int effects(String name) {
    return jdbc.queryForObject("SELECT count(*) FROM effects WHERE name = ?", Integer.class, name);
  }

  private void stop(Path folder) {
    if (server != null) {
      server.close();
    }
    Programs.run(SCRIPT, "kill", folder.toString());
    Programs.run("rm", "-r", folder.toString());
  }
}
