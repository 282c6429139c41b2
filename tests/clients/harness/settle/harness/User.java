package settle.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A user of the one server that has any. */
public record User(String name, String secret) {
  public static final User ADMIN = new User("admin", "the admin's secret");
  public static final String WHY_SETTLE_ONLY = "RocketMQ's users are set up another way";

  private static Server secured;

  /** It ends with the JVM. */
  public static synchronized Server server() throws IOException {
    if (secured == null) {
      Path file = Files.writeString(Path.of(System.getenv("SCRATCH"), "secret"), ADMIN.secret);
      secured = Server.start("--admin-secret-file", file.toString());
    }
    return secured;
  }

  /** Adds one with {@code settle user add}. */
  public static User with(String... rights) throws IOException, InterruptedException {
    String name = Clients.unique("user");
    var command = new ProcessBuilder(System.getenv("SERVER"), "user", "add", name);
    command.command().addAll(List.of(rights));
    command.environment().put("SETTLE_SERVER", server().httpApi());
    command.environment().put("SETTLE_USER", ADMIN.name);
    command.environment().put("SETTLE_SECRET", ADMIN.secret);
    Process process = command.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).trim();
    assertThat(process.waitFor()).as(output).isZero();
    return new User(name, output.substring(output.lastIndexOf(' ') + 1));
  }
}
