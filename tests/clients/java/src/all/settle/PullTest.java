package settle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static settle.harness.Await.PATIENCE;
import static settle.harness.Await.PROMPTLY;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.message;
import static settle.harness.Messages.numbered;
import static settle.harness.Messages.tagged;
import static settle.harness.Messages.timeBetweenMessages;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.consumer.PullCallback;
import org.apache.rocketmq.client.consumer.PullResult;
import org.apache.rocketmq.client.consumer.PullStatus;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Wiretap;

class PullTest extends ClientTest {
  private final Wiretap tap = new Wiretap();
  private MessageQueue queue;
  private DefaultMQPullConsumer puller;

  @BeforeEach
  void startPuller() throws Exception {
    queue = clients.createQueue(topic);
    puller = clients.puller(group, tap);
  }

  @Test
  void pullReturnsTheRangeAskedFor() throws Exception {
    clients.fill(queue, numbered("order", 6));

    PullResult result = puller.pull(queue, "*", 2, 3);

    assertThat(bodies(result.getMsgFoundList())).containsExactly("order-2", "order-3", "order-4");
    assertThat(result.getNextBeginOffset()).isEqualTo(5);
    assertThat(result.getMinOffset()).isZero();
    assertThat(result.getMaxOffset()).isEqualTo(6);
  }

  @Test
  void pullAtTheEndFindsNothingNew() throws Exception {
    assertEmpty(puller.pull(queue, "*", 0, 32), PullStatus.NO_NEW_MSG, 0);

    clients.fill(queue, numbered("order", 2));

    assertEmpty(puller.pull(queue, "*", 2, 32), PullStatus.NO_NEW_MSG, 2);
  }

  @Test
  void pullPastTheEndIsPointedBackToIt() throws Exception {
    clients.fill(queue, numbered("order", 2));

    assertEmpty(puller.pull(queue, "*", 9, 32), PullStatus.OFFSET_ILLEGAL, 2);
  }

  @Test
  void pullMovesPastMessagesWithOtherTags() throws Exception {
    clients.send(tagged(topic, "red", "a"));
    clients.send(tagged(topic, "blue", "b"));
    clients.send(tagged(topic, "red", "c"));
    clients.awaitMaxOffset(queue, 3);

    // With room for one message, only a server that filters can return the blue one.
    assertThat(bodies(puller.pull(queue, "blue", 0, 1).getMsgFoundList())).containsExactly("b");
    assertEmpty(puller.pull(queue, "green", 0, 32), PullStatus.NO_MATCHED_MSG, 3);
  }

  @Test
  void heldPullWakesWhenMessageArrives() throws Exception {
    CompletableFuture<PullResult> held = longPoll();
    tap.awaitRequests(Wiretap.PULL_MESSAGE, 1);
    assertThatThrownBy(() -> held.get(500, MILLISECONDS)).isInstanceOf(TimeoutException.class);

    clients.send(message(topic, "wake up"));

    PullResult result = held.get(PROMPTLY.toSeconds(), SECONDS);
    assertThat(bodies(result.getMsgFoundList())).containsExactly("wake up");
  }

  @Test
  void heldPullEndsEmptyWhenItsTimeIsUp() throws Exception {
    puller.setBrokerSuspendMaxTimeMillis(1000);
    long start = System.currentTimeMillis();

    PullResult result = longPoll().get(PATIENCE.toSeconds(), SECONDS);

    assertEmpty(result, PullStatus.NO_NEW_MSG, 0);
    assertThat(System.currentTimeMillis() - start).isGreaterThanOrEqualTo(1000);
  }

  @Test
  void queueReportsItsBoundsAndFindsOffsetsByTime() throws Exception {
    assertThat(puller.maxOffset(queue)).isZero();
    clients.fill(queue, numbered("old", 3));
    timeBetweenMessages();
    clients.fill(queue, numbered("new", 2));
    List<MessageExt> stored = clients.read(queue, 5);

    assertThat(puller.minOffset(queue)).isZero();
    assertThat(puller.maxOffset(queue)).isEqualTo(5);
    assertThat(puller.earliestMsgStoreTime(queue)).isEqualTo(stored.get(0).getStoreTimestamp());
    assertThat(puller.searchOffset(queue, 1)).isZero();
    assertThat(puller.searchOffset(queue, stored.get(2).getStoreTimestamp() + 1)).isEqualTo(3);
    assertThat(puller.searchOffset(queue, stored.get(3).getStoreTimestamp())).isEqualTo(3);
    assertThat(puller.searchOffset(queue, stored.get(4).getStoreTimestamp() + 1)).isEqualTo(5);
  }

  private CompletableFuture<PullResult> longPoll() throws Exception {
    var result = new CompletableFuture<PullResult>();
    puller.pullBlockIfNotFound(queue, "*", 0, 32, new PullCallback() {
      @Override
      public void onSuccess(PullResult pulled) {
        result.complete(pulled);
      }

      @Override
      public void onException(Throwable failure) {
        result.completeExceptionally(failure);
      }
    });
    return result;
  }

  private static void assertEmpty(PullResult result, PullStatus status, long nextOffset) {
    assertThat(result.getPullStatus()).isEqualTo(status);
    assertThat(result.getNextBeginOffset()).isEqualTo(nextOffset);
  }
}
