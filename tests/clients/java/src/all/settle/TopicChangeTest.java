package settle;

import static org.apache.rocketmq.common.constant.PermName.PERM_READ;
import static org.apache.rocketmq.common.constant.PermName.PERM_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.TIMEOUT_MILLIS;
import static settle.harness.Messages.body;
import static settle.harness.Messages.numbered;
import static settle.harness.Refusals.BAD_PARAMETER;
import static settle.harness.Refusals.NO_PERMISSION;
import static settle.harness.Refusals.assertRefused;

import java.util.List;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

/** Permissions, resizing and deleting. */
class TopicChangeTest extends ClientTest {
  private static final int READ_WRITE = PERM_READ | PERM_WRITE;

  @Test
  void readOnlyTopicOffersProducersNoQueues() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    clients.fill(queue, List.of("kept"));

    update(1, 1, PERM_READ);

    eventually(() -> assertThatThrownBy(() -> clients.producer().fetchPublishMessageQueues(topic))
        .hasMessageContaining("why, Can not find Message Queue"));
    clients.subscriber(group, topic).start().inbox.awaitExactly(List.of("kept"));
  }

  @Test
  @SettleOnly("RocketMQ only changes the route, and takes sends until producers notice")
  void readOnlyTopicRefusesSendsAtOnce() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    clients.fill(queue, List.of("kept"));

    update(1, 1, PERM_READ);

    assertRefused(NO_PERMISSION, () -> clients.fill(queue, List.of("refused")));
    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("kept");
  }

  @Test
  void writeOnlyTopicKeepsMessagesUntilItIsReadable() throws Exception {
    MessageQueue queue = clients.createQueue(topic);

    update(1, 1, PERM_WRITE);

    clients.fill(queue, List.of("kept"));
    assertRefused(NO_PERMISSION, () -> clients.puller(group).pull(queue, "*", 0, 1));
    update(1, 1, READ_WRITE);
    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("kept");
  }

  @Test
  void runningConsumerReadsTheQueuesThatAreAdded() throws Exception {
    clients.fill(clients.createQueue(topic), List.of("old queue"));
    Subscriber subscriber = clients.subscriber(group, topic)
        .with(it -> it.setPollNameServerInterval(500))
        .start();
    subscriber.inbox.awaitDeliveries(1);

    clients.fill(clients.createTopic(topic, 3).get(2), List.of("new queue"));

    subscriber.inbox.awaitExactly(List.of("old queue", "new queue"));
  }

  @Test
  void queueClosedToProducersIsStillDrained() throws Exception {
    List<MessageQueue> queues = clients.createTopic(topic, 2);
    clients.fill(queues.get(1), List.of("left over"));

    update(2, 1, READ_WRITE);

    eventually(() -> assertThat(clients.producer().fetchPublishMessageQueues(topic))
        .containsExactly(queues.get(0)));
    clients.subscriber(group, topic).start().inbox.awaitExactly(List.of("left over"));
  }

  @Test
  void removedQueueRefusesSendsAndComesBackWithItsMessages() throws Exception {
    MessageQueue removed = clients.createTopic(topic, 2).get(1);
    clients.fill(removed, List.of("kept"));

    update(1, 1, READ_WRITE);

    assertRefused(BAD_PARAMETER, () -> clients.fill(removed, List.of("refused")));
    update(2, 2, READ_WRITE);
    assertThat(body(clients.readOnlyMessage(removed))).isEqualTo("kept");
  }

  @Test
  void topicMadeAgainAfterDeletionStartsAfresh() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    clients.fill(queue, numbered("deleted", 3));
    clients.puller(group).pull(queue, "*", 0, 2);
    clients.storeOffset(group, queue, 2);

    clients.requests().deleteTopicInBroker(server.broker(), topic, TIMEOUT_MILLIS);
    clients.createQueue(topic);

    assertThat(clients.fill(queue, List.of("new")).get(0).getQueueOffset()).isZero();
    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("new");
    assertThat(clients.storedOffset(group, queue)).isZero();
  }

  private void update(int readQueues, int writeQueues, int permission) throws Exception {
    TopicConfig config = new TopicConfig(topic, readQueues, writeQueues, permission);
    clients.requests().createTopic(server.broker(), "TBW102", config, TIMEOUT_MILLIS);
  }
}
