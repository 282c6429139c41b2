package settle.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Runs the project's programs, and waits for what they do. */
final class Programs {
  /** Long enough for a loaded machine. Only a failing test waits this long. */
  static final Duration PATIENCE = Duration.ofSeconds(60);

  static final String SETTLE =
      System.getenv().getOrDefault("SETTLE_BINARY", "../build/release/settle");

  private Programs() {}

  static ConditionFactory await() {
    return Awaitility.await().atMost(PATIENCE).pollInSameThread().pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50));
  }

  static String run(String... command) {
    return feed("", command);
  }

  /** Returns the command's output, and insists that it succeeds. */
  static String feed(String input, String... command) {
    try {
      Process process =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      try (OutputStream in = process.getOutputStream()) {
        in.write(input.getBytes(UTF_8));
      }
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue()).as(String.join(" ", command)).isZero();
      return output.strip();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static void signal(Process process, String name) {
    run("sh", "-c", "kill -" + name + " " + process.pid());
  }

  static Path newFolder() {
    try {
      return Files.createTempDirectory("settle-spring");
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
