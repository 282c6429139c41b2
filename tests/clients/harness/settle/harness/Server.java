package settle.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A server process, Settle or RocketMQ, started as the environment from tests/clients/run says. */
public final class Server implements AutoCloseable {
  public static final String HOST = "127.0.0.1";
  public static final String CLUSTER = "DefaultCluster";
  public static final String BROKER = "broker-a";

  private static final int GRPC_PORT = 8081;
  private static final int NAME_SERVER_PORT = 9876;
  private static final int HTTP_PORT = 9800;
  private static final int VIP_PORT = 10909;
  private static final int BROKER_PORT = 10911;
  private static final Duration START_LIMIT = Duration.ofMinutes(2);
  private static final AtomicInteger NEXT_OFFSET =
      new AtomicInteger(Integer.parseInt(environment("PORT_OFFSET")));

  private static Server shared;

  private final int portOffset = freePortOffset();
  private final Path data = Path.of(environment("SCRATCH"), "server-" + portOffset);
  private final Path output = Path.of(data + ".out");
  private final Path errors = Path.of(data + ".err");
  private final List<String> command = new ArrayList<>();
  private volatile Process process;

  private Server(String... flags) {
    command.addAll(List.of(environment("SERVER"), "serve", "--data", data.toString()));
    command.addAll(List.of("--port-offset", Integer.toString(portOffset)));
    Stream.of(environment("SERVER_ARGS").split(" "))
        .filter(argument -> !argument.isEmpty())
        .forEach(command::add);
    command.addAll(List.of(flags));
    Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
  }

  /** Starts a server on an empty directory and ports of its own, and returns once it serves. */
  public static Server start(String... flags) throws IOException {
    Server server = new Server(flags);
    server.launch();
    return server;
  }

  /** The server of every test that needs none of its own. It ends with the JVM. */
  public static synchronized Server shared() throws IOException {
    if (shared == null) {
      shared = start();
    }
    return shared;
  }

  /** A port that no server of this run will take. */
  public static int sparePort() {
    return BROKER_PORT + freePortOffset();
  }

  public String nameServer() {
    return HOST + ":" + (NAME_SERVER_PORT + portOffset);
  }

  public String httpApi() {
    return HOST + ":" + (HTTP_PORT + portOffset);
  }

  public String grpc() {
    return HOST + ":" + (GRPC_PORT + portOffset);
  }

  public String broker() {
    return HOST + ":" + brokerPort();
  }

  public int brokerPort() {
    return BROKER_PORT + portOffset;
  }

  public int vipPort() {
    return VIP_PORT + portOffset;
  }

  /** Runs one of Settle's commands on this server, and returns all that it prints. */
  public String command(String... arguments) throws IOException {
    List<String> words = new ArrayList<>(List.of(environment("SERVER")));
    words.addAll(List.of("--server", HOST + ":" + (HTTP_PORT + portOffset)));
    words.addAll(List.of(arguments));
    Process running = new ProcessBuilder(words).redirectErrorStream(true).start();
    return new String(running.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }

  /** Sends SIGKILL to the server and its children, and waits for their end. */
  public synchronized void kill() {
    if (process == null) {
      return;
    }
    List<ProcessHandle> family =
        Stream.concat(process.descendants(), Stream.of(process.toHandle())).toList();
    family.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
    Await.until("the server's ports are free", () -> portsAreFree(portOffset));
    process = null;
  }

  /** Starts a killed server again, on the same directory and ports. */
  public void restart() throws IOException {
    launch();
  }

  @Override
  public void close() {
    kill();
  }

  private void launch() throws IOException {
    process = new ProcessBuilder(command)
        .redirectOutput(output.toFile())
        .redirectError(ProcessBuilder.Redirect.appendTo(errors.toFile()))
        .start();
    Await.until("the server is ready", START_LIMIT, () -> !process.isAlive() || isReady());
    if (!process.isAlive()) {
      throw new IOException(command + " ended: " + Files.readString(errors));
    }
  }

  private boolean isReady() throws IOException {
    return Files.readAllLines(output).contains("ready");
  }

  private static int freePortOffset() {
    return IntStream.generate(() -> NEXT_OFFSET.getAndAdd(10))
        .limit(50)
        .filter(Server::portsAreFree)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("no free ports: set PORT_OFFSET"));
  }

  private static boolean portsAreFree(int offset) {
    IntStream ports = IntStream.of(GRPC_PORT, HTTP_PORT, NAME_SERVER_PORT, VIP_PORT, BROKER_PORT);
    return ports.allMatch(port -> {
      try (ServerSocket probe = new ServerSocket(port + offset, 1, InetAddress.getByName(HOST))) {
        return probe.isBound();
      } catch (IOException taken) {
        return false;
      }
    });
  }

  private static String environment(String name) {
    return Objects.requireNonNull(System.getenv(name), name + " is unset: use tests/clients/run");
  }
}
