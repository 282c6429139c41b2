package settle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.PosixParser;
import org.apache.rocketmq.common.MQVersion;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.remoting.RPCHook;
import org.apache.rocketmq.srvutil.ServerUtil;
import org.apache.rocketmq.tools.command.MQAdminStartup;
import org.apache.rocketmq.tools.command.SubCommand;
import org.apache.rocketmq.tools.command.SubCommandException;
import settle.harness.Server;

/** Runs mqadmin's commands in this JVM, one at a time, since they share its output. */
final class Mqadmin {
  static final boolean IS_4 = MQVersion.getVersionDesc(MQVersion.CURRENT_VERSION).startsWith("V4");

  private static final Object ONE_AT_A_TIME = new Object();
  private static final ThreadGroup COMMAND_THREADS = new ThreadGroup("mqadmin");

  static {
    MQAdminStartup.initCommand();
  }

  private final Server server;
  private final RPCHook signer;

  Mqadmin(Server server) {
    this(server, null);
  }

  /** The real program makes {@code signer} from conf/tools.yml. */
  Mqadmin(Server server, RPCHook signer) {
    this.server = server;
    this.signer = signer;
  }

  /**
   * Runs a command that must succeed. The line is formatted, then split at spaces; a tilde stands
   * for a space within an argument. In the output, each run of spaces becomes one.
   */
  String run(String format, Object... values) throws Exception {
    String output = attempt(format, values);
    assertThat(output).as(format, values).doesNotContain("Exception:");
    return output;
  }

  /** Runs a command that must fail, and returns what it says. */
  String refusal(String format, Object... values) throws Exception {
    String output = attempt(format, values);
    assertThat(output).as(format, values).contains("Exception:");
    return output;
  }

  /** Creates a topic, and waits for its route. */
  void createTopic(String topic, int queues, String... options) throws Exception {
    run("updateTopic -c %s -t %s -r %d -w %d %s", Server.CLUSTER, topic, queues, queues,
        String.join(" ", options));
    eventually(() -> assertThat(run("topicRoute -t %s", topic)).contains(server.broker()));
  }

  /** Waits until the command prints each of these. */
  void awaitOutput(String line, String... expected) {
    eventually(() -> assertThat(run("%s", line)).contains(expected));
  }

  /** Runs a command, whether or not it succeeds. */
  String attempt(String format, Object... values) throws Exception {
    String[] words = Stream.of(format.formatted(values).trim().split(" +"))
        .map(word -> word.replace('~', ' '))
        .toArray(String[]::new);
    var printed = new ByteArrayOutputStream();
    synchronized (ONE_AT_A_TIME) {
      PrintStream out = System.out;
      PrintStream err = System.err;
      try (var capture = new PrintStream(printed, true, UTF_8)) {
        System.setOut(capture);
        System.setErr(capture);
        execute(words);
      } finally {
        System.setOut(out);
        System.setErr(err);
      }
    }
    return printed.toString(UTF_8).replaceAll("[ \t]+", " ").replaceAll(" ?\n ?", "\n");
  }

  // As MQAdminStartup.main does, which may also end the JVM.
  private void execute(String[] words) throws Exception {
    Method find = MQAdminStartup.class.getDeclaredMethod("findSubCommand", String.class);
    find.setAccessible(true);
    SubCommand command = (SubCommand) find.invoke(null, words[0]);
    assertThat(command).as("the command %s", words[0]).isNotNull();
    Options options =
        command.buildCommandlineOptions(ServerUtil.buildCommandlineOptions(new Options()));
    var line = new PosixParser().parse(options, Arrays.copyOfRange(words, 1, words.length));
    System.setProperty(MixAll.NAMESRV_ADDR_PROPERTY, server.nameServer());
    Thread running = new Thread(COMMAND_THREADS, () -> {
      try {
        command.execute(line, options, signer);
      } catch (SubCommandException failure) {
        failure.printStackTrace();
      }
    });
    running.start();
    while (running.isAlive()) {
      running.join(20);
      wakeEventThreads();
    }
  }

  // Each 5.x command ends by waiting for one of these, which looks up only every three seconds.
  private static void wakeEventThreads() {
    Thread[] threads = new Thread[COMMAND_THREADS.activeCount()];
    Arrays.stream(threads, 0, COMMAND_THREADS.enumerate(threads))
        .filter(thread -> thread.getName().contains("NettyEventExecutor"))
        .forEach(Thread::interrupt);
  }
}
