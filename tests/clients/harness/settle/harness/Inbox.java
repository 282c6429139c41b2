package settle.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.common.message.MessageExt;

/** What a listener has been given, in order of arrival. Thread-safe. */
public final class Inbox {
  /** One message, when it reached the listener, and how many came in the same call. */
  public record Delivery(MessageExt message, long atMillis, int batchSize) {
    public long millisSinceSent() {
      return atMillis - message.getBornTimestamp();
    }
  }

  private final List<Delivery> deliveries = new CopyOnWriteArrayList<>();

  public void add(List<MessageExt> batch) {
    long now = System.currentTimeMillis();
    deliveries.addAll(batch.stream().map(each -> new Delivery(each, now, batch.size())).toList());
  }

  public List<Delivery> deliveries() {
    return List.copyOf(deliveries);
  }

  public List<MessageExt> messages() {
    return deliveries.stream().map(Delivery::message).toList();
  }

  public List<String> bodies() {
    return Messages.bodies(messages());
  }

  /** Waits for at least {@code count} deliveries and returns all there are. */
  public List<Delivery> awaitDeliveries(int count) {
    Await.eventually(() -> assertThat(bodies()).hasSizeGreaterThanOrEqualTo(count));
    return deliveries();
  }

  public List<MessageExt> awaitMessages(int count) {
    awaitDeliveries(count);
    return messages();
  }

  public List<String> awaitBodies(int count) {
    return Messages.bodies(awaitMessages(count));
  }

  /** Waits for these bodies, in any order, and fails if others have come with them. */
  public void awaitExactly(List<String> expected) {
    assertThat(awaitBodies(expected.size())).containsExactlyInAnyOrderElementsOf(expected);
  }
}
