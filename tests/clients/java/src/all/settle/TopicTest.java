package settle;

import static org.apache.rocketmq.common.consumer.ConsumeFromWhere.CONSUME_FROM_LAST_OFFSET;
import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.PROMPTLY;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.queue;
import static settle.harness.Messages.numbered;

import java.util.List;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

class TopicTest extends ClientTest {
  @Test
  void firstSendCreatesTheTopicWithFourQueues() throws Exception {
    clients.send(topic, List.of("first"));

    eventually(() -> assertThat(clients.producer().fetchPublishMessageQueues(topic))
        .containsExactly(queue(topic, 0), queue(topic, 1), queue(topic, 2), queue(topic, 3)));
    clients.subscriber(group, topic).start().inbox.awaitExactly(List.of("first"));
  }

  @Test
  void createdTopicHasTheQueuesAskedFor() throws Exception {
    List<MessageQueue> queues = clients.createTopic(topic, 11);

    clients.fill(queues.get(10), List.of("last queue"));

    assertThat(clients.puller(group).fetchSubscribeMessageQueues(topic)).hasSameElementsAs(queues);
    assertThat(clients.readOnlyMessage(queues.get(10)).getQueueId()).isEqualTo(10);
  }

  @Test
  void consumerMayStartBeforeItsTopicExists() throws Exception {
    Subscriber subscriber = clients.subscriber(group, topic).start();

    clients.send(topic, numbered("order", 8));

    subscriber.discoverTopic().inbox.awaitExactly(numbered("order", 8));
  }

  @Test
  @SettleOnly("RocketMQ has no route until the first send, and clients ask every 30 s")
  void consumerStartedFirstGetsMessagesAtOnce() throws Exception {
    Subscriber subscriber = clients.subscriber(group, topic).from(CONSUME_FROM_LAST_OFFSET).start();

    clients.send(topic, numbered("order", 8));

    eventually(PROMPTLY, () -> assertThat(subscriber.inbox.bodies())
        .containsExactlyInAnyOrderElementsOf(numbered("order", 8)));
  }
}
