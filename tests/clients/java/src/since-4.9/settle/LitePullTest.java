package settle;

import static org.apache.rocketmq.common.consumer.ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET;
import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.numbered;
import static settle.harness.Messages.tagged;

import java.util.ArrayList;
import java.util.List;
import org.apache.rocketmq.client.consumer.DefaultLitePullConsumer;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;

class LitePullTest extends ClientTest {
  @Test
  void subscriberPollsItsTagFromEveryQueue() throws Exception {
    clients.createTopic(topic, 4);
    DefaultLitePullConsumer consumer = newConsumer();
    consumer.subscribe(topic, "paid");
    consumer.start();

    for (String body : numbered("order", 8)) {
      clients.send(tagged(topic, "paid", body));
    }
    clients.send(tagged(topic, "unpaid", "other"));

    assertThat(poll(consumer, 8)).containsExactlyInAnyOrderElementsOf(numbered("order", 8));
  }

  @Test
  void assignedQueueIsReadAgainAfterSeek() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    clients.fill(queue, numbered("order", 5));
    DefaultLitePullConsumer consumer = assignedTo(queue);
    assertThat(poll(consumer, 5)).isEqualTo(numbered("order", 5));

    consumer.seek(queue, 3);

    assertThat(poll(consumer, 2)).containsExactly("order-3", "order-4");
  }

  @Test
  void nextConsumerResumesAtTheCommittedOffset() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    clients.fill(queue, numbered("before", 3));
    DefaultLitePullConsumer first = assignedTo(queue);
    poll(first, 3);
    first.commitSync();
    first.shutdown();
    clients.awaitStoredOffset(group, queue, 3);

    clients.fill(queue, numbered("after", 3));

    assertThat(poll(assignedTo(queue), 3)).isEqualTo(numbered("after", 3));
  }

  private DefaultLitePullConsumer newConsumer() {
    var consumer = new DefaultLitePullConsumer(group);
    consumer.setConsumeFromWhere(CONSUME_FROM_FIRST_OFFSET);
    consumer.setAutoCommit(false);
    return clients.adopt(consumer, consumer::shutdown);
  }

  private DefaultLitePullConsumer assignedTo(MessageQueue queue) throws Exception {
    DefaultLitePullConsumer consumer = newConsumer();
    consumer.start();
    consumer.assign(List.of(queue));
    return consumer;
  }

  private static List<String> poll(DefaultLitePullConsumer consumer, int count) {
    List<String> polled = new ArrayList<>();
    eventually(() -> {
      polled.addAll(bodies(consumer.poll(100)));
      assertThat(polled).hasSizeGreaterThanOrEqualTo(count);
    });
    return polled;
  }
}
