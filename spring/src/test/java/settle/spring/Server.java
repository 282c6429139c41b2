package settle.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.spring.Programs.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** A Settle process, on an empty directory and ports of its own. */
final class Server implements AutoCloseable {
  static final ObjectMapper JSON = new ObjectMapper();
  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Path folder = Programs.newFolder();
  private final int portOffset =
      new Random().ints(10_000, 19_000).filter(Server::portsAreFree).findFirst().orElseThrow();
  private final List<String> command = new ArrayList<>(List.of(Programs.SETTLE, "serve"));
  private Process process;

  Server(String... flags) {
    command.addAll(List.of("--data", folder + "/data", "--port-offset", "" + portOffset));
    command.addAll(List.of(flags));
    start();
  }

  String url() {
    return "http://127.0.0.1:" + (9800 + portOffset);
  }

  String authority() {
    return folder + "/data/tls/ca.pem";
  }

  String nameServer() {
    return "127.0.0.1:" + (9876 + portOffset);
  }

  void start() {
    Path output = folder.resolve("output");
    try {
      process = new ProcessBuilder(command)
          .redirectErrorStream(true).redirectOutput(output.toFile()).start();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    await().until(() -> !process.isAlive() || Files.readAllLines(output).contains("ready"));
    assertThat(output).content().contains("ready\n");
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  void signal(String name) {
    Programs.signal(process, name);
  }

  JsonNode get(String path) {
    return call(HttpRequest.newBuilder(URI.create(url() + path)));
  }

  JsonNode post(String path, Map<String, ?> body) {
    return call(HttpRequest.newBuilder(URI.create(url() + path))
        .POST(HttpRequest.BodyPublishers.ofString(JSON.valueToTree(body).toString())));
  }

  @Override
  public void close() {
    kill();
    Programs.run("rm", "-r", folder.toString());
  }

  private static JsonNode call(HttpRequest.Builder request) {
    var reply = HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    assertThat(reply.statusCode()).as(reply.body()).isBetween(200, 299);
    try {
      return JSON.readTree(reply.body());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static boolean portsAreFree(int offset) {
    return IntStream.of(8081, 9800, 9876, 10909, 10911).allMatch(port -> {
      try (var probe = new ServerSocket(port + offset, 1, InetAddress.getLoopbackAddress())) {
        return probe.isBound();
      } catch (IOException taken) {
        return false;
      }
    });
  }
}
