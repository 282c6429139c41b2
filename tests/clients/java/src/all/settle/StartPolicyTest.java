package settle;

import static org.apache.rocketmq.common.consumer.ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET;
import static org.apache.rocketmq.common.consumer.ConsumeFromWhere.CONSUME_FROM_LAST_OFFSET;
import static org.apache.rocketmq.common.consumer.ConsumeFromWhere.CONSUME_FROM_TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Messages.numbered;

import org.apache.rocketmq.common.UtilAll;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;
import settle.harness.Await;
import settle.harness.ClientTest;
import settle.harness.Clients;
import settle.harness.Server;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;
import settle.harness.Wiretap;

/**
 * Where a new group starts. While a queue's first message is recent the server answers "offset 0"
 * for a group that has none, and the client never consults its policy. RocketMQ has no setting to
 * stop that, so these tests ask it for "not found" in each request.
 */
class StartPolicyTest extends ClientTest {
  private final Wiretap noReplay = new Wiretap(request -> {
    if (request.getCode() == Wiretap.QUERY_CONSUMER_OFFSET) {
      request.addExtField("setZeroIfNotFound", "false");
    }
  });

  @Test
  void youngTopicIsReplayedWhateverThePolicy() throws Exception {
    clients.fill(clients.createQueue(topic), numbered("old", 3));

    Subscriber subscriber = clients.subscriber(group, topic).from(CONSUME_FROM_LAST_OFFSET).start();

    subscriber.inbox.awaitExactly(numbered("old", 3));
  }

  @Test
  void firstOffsetPolicyReadsTheBacklog() throws Exception {
    clients.fill(clients.createQueue(topic), numbered("old", 3));

    Subscriber subscriber =
        clients.subscriber(group, topic, noReplay).from(CONSUME_FROM_FIRST_OFFSET).start();

    subscriber.inbox.awaitExactly(numbered("old", 3));
  }

  @Test
  void lastOffsetPolicySkipsTheBacklog() throws Exception {
    assertSkipsBacklog(clients, noReplay);
  }

  @Test
  void timestampPolicyStartsAtTheTimeGiven() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    clients.fill(queue, numbered("old", 3));
    // The policy's time is in whole seconds.
    long second = (System.currentTimeMillis() / 1000 + 1) * 1000;
    Await.until("that second has begun", () -> System.currentTimeMillis() > second);
    clients.fill(queue, numbered("new", 3));

    Subscriber subscriber = clients.subscriber(group, topic, noReplay)
        .from(CONSUME_FROM_TIMESTAMP)
        .with(it -> it.setConsumeTimestamp(UtilAll.timeMillisToHumanString3(second)))
        .start();

    subscriber.inbox.awaitExactly(numbered("new", 3));
  }

  @Test
  @SettleOnly("RocketMQ replays whatever is in the page cache")
  void replayOfYoungTopicsCanBeTurnedOff() throws Exception {
    try (Server strict = Server.start("--new-groups-replay-mib", "0");
        Clients strictClients = new Clients(strict)) {
      assertSkipsBacklog(strictClients, new Wiretap());
    }
  }

  private void assertSkipsBacklog(Clients on, Wiretap tap) throws Exception {
    MessageQueue queue = on.createQueue(topic);
    on.fill(queue, numbered("old", 3));
    Subscriber subscriber = on.subscriber(group, topic, tap).from(CONSUME_FROM_LAST_OFFSET).start();
    eventually(() -> assertThat(subscriber.queueIds()).containsExactly(0));

    on.fill(queue, numbered("new", 3));

    subscriber.inbox.awaitExactly(numbered("new", 3));
  }
}
