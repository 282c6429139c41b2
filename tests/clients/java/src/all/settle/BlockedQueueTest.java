package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Messages.body;
import static settle.harness.Messages.numbered;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

/** Each test runs the command that `settle group diagnose` gives, on a consumer that is running. */
@SettleOnly("cannot park the message that blocks a queue")
class BlockedQueueTest extends ClientTest {
  /** A client drops the queue after 10 s, and can take 20 s more to pick it up again. */
  private static final Duration TIME_TO_FOLLOW = Duration.ofSeconds(80);
  private static final List<String> REST = numbered("rest", 5);

  @Test
  void orderlyConsumerGoesOnInOrder() throws Exception {
    assertThat(cure(failingInOrder())).isEqualTo(REST);
  }

  @Test
  void orderlyConsumerThatHasStoppedPullingGoesOnToo() throws Exception {
    assertThat(cure(failingInOrder().with(it -> it.setPullThresholdForQueue(1)))).isEqualTo(REST);
  }

  @Test
  void concurrentConsumerGoesOnPastTheMessageThatHangs() throws Exception {
    CompletableFuture<Boolean> hang = new CompletableFuture<>();
    try {
      Subscriber subscriber = clients.subscriber(group, topic)
          .failing(message -> body(message).equals("poison") && hang.join());
      assertThat(cure(subscriber)).containsAll(REST);
    } finally {
      hang.complete(false);
    }
  }

  private Subscriber failingInOrder() {
    return clients.subscriber(group, topic)
        .orderly()
        .failing(message -> body(message).equals("poison"));
  }

  /** Returns what the consumer was given, but for the poison. */
  private List<String> cure(Subscriber subscriber) throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    clients.fill(queue, List.of("poison"));
    clients.fill(queue, REST);
    subscriber.start().inbox.awaitMessages(1);

    Matcher advice = Pattern.compile("settle (group park .*)").matcher("");
    eventually(() -> assertThat(
        advice.reset(server.command("group", "diagnose", group, "--stuck-after", "1s")).find())
        .isTrue());
    assertThat(server.command((advice.group(1) + " --yes").split(" "))).startsWith("Parked");

    eventually(TIME_TO_FOLLOW, () -> subscriber.awaitProgress(queue, 1 + REST.size()));
    assertThat(server.command("parked", "list", "--group", group)).containsOnlyOnce("skipped");
    return subscriber.inbox.bodies().stream().filter(body -> !body.equals("poison")).toList();
  }
}
