package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Messages.body;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

/**
 * This takes over half a minute, so it runs with one release. 4.x is the harder case: refused a
 * lock, it asks again only at its next rebalance.
 */
@Order(1)
class KilledConsumerTest extends ClientTest {
  /** An orderly consumer in a process of its own. Takes a name server, a group and a topic. */
  static final class Victim {
    public static void main(String[] arguments) throws Exception {
      var consumer = new DefaultMQPushConsumer(arguments[1]);
      consumer.setNamesrvAddr(arguments[0]);
      // The first member in the order of ids gets a topic's only queue.
      consumer.setInstanceName("a-victim");
      consumer.subscribe(arguments[2], "*");
      consumer.registerMessageListener((MessageListenerOrderly) (batch, context) -> {
        System.out.println(body(batch.get(0)));
        return ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT;
      });
      consumer.start();
      // Standard input closes if the test's JVM ends first.
      System.in.read();
      System.exit(1);
    }
  }

  @Test
  @SettleOnly("RocketMQ keeps a dead consumer's locks for 60 s")
  void killedOrderlyConsumerIsReplacedWithinFortySeconds() throws Exception {
    clients.fill(clients.createQueue(topic), List.of("unfinished", "next"));
    Process victim = startVictim();
    Subscriber successor = clients.subscriber(group, topic).orderly();
    try {
      assertThat(victim.inputReader().lines().anyMatch("unfinished"::equals)).isTrue();
      assertThat(successor.start().queueIds()).isEmpty();
    } finally {
      victim.destroyForcibly();
    }

    eventually(Duration.ofSeconds(40), () ->
        assertThat(successor.inbox.bodies()).containsExactly("unfinished", "next"));
  }

  private Process startVictim() throws IOException {
    return new ProcessBuilder(
            ProcessHandle.current().info().command().orElseThrow(),
            "-Xmx64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
            "-Duser.home=" + Path.of(System.getProperty("user.home"), "victim"),
            "-Drocketmq.client.rebalance.lockInterval=1000",
            "-cp", System.getProperty("java.class.path"),
            Victim.class.getName(), server.nameServer(), group, topic)
        .redirectErrorStream(true)
        .start();
  }
}
