package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.PROMPTLY;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.unique;
import static settle.harness.Messages.message;
import static settle.harness.Messages.numbered;
import static settle.harness.Messages.tagged;

import java.util.ArrayList;
import java.util.List;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Inbox.Delivery;
import settle.harness.Subscriber;

class PushTest extends ClientTest {
  @Test
  void everyGroupGetsEveryMessage() throws Exception {
    clients.createTopic(topic, 4);
    Subscriber billing = clients.subscriber(unique("billing"), topic).start();
    Subscriber shipping = clients.subscriber(unique("shipping"), topic).start();

    clients.send(topic, numbered("order", 40));

    billing.inbox.awaitExactly(numbered("order", 40));
    shipping.inbox.awaitExactly(numbered("order", 40));
  }

  @Test
  void subscriberGetsOnlyItsTags() throws Exception {
    clients.createQueue(topic);
    Subscriber subscriber = clients.subscriber(group, topic).tags("Aa || 已付款").start();

    // "Aa" and "BB" have the same Java hash.
    for (String tag : List.of("BB", "Aa", "other", "已付款")) {
      clients.send(message(topic, "untagged"));
      clients.send(tagged(topic, tag, tag));
    }

    subscriber.inbox.awaitExactly(List.of("Aa", "已付款"));
  }

  @Test
  void membersShareQueuesPromptlyOnJoinAndLeave() throws Exception {
    clients.createTopic(topic, 4);
    Subscriber first = clients.subscriber(group, topic).start();
    eventually(PROMPTLY, () -> assertThat(first.queueIds()).hasSize(4));

    Subscriber second = clients.subscriber(group, topic).start();
    eventually(PROMPTLY, () -> assertThat(List.of(first.queueIds(), second.queueIds()))
        .containsExactlyInAnyOrder(List.of(0, 1), List.of(2, 3)));
    clients.send(topic, numbered("shared", 8));
    // A queue's former reader drops whatever its last pull brings.
    List<String> received = new ArrayList<>(first.inbox.awaitBodies(4));
    received.addAll(second.inbox.awaitBodies(4));
    assertThat(received).containsExactlyInAnyOrderElementsOf(numbered("shared", 8));

    second.stop();
    eventually(PROMPTLY, () -> assertThat(first.queueIds()).hasSize(4));
    clients.send(topic, numbered("alone", 8));
    eventually(() -> assertThat(first.inbox.bodies()).containsAll(numbered("alone", 8)));
  }

  @Test
  void broadcastReachesEveryMember() throws Exception {
    clients.createTopic(topic, 4);
    Subscriber first = clients.subscriber(group, topic).broadcast().start();
    Subscriber second = clients.subscriber(group, topic).broadcast().start();

    clients.send(topic, numbered("price", 12));

    first.inbox.awaitExactly(numbered("price", 12));
    second.inbox.awaitExactly(numbered("price", 12));
  }

  @Test
  void backlogIsConsumedInBatches() throws Exception {
    clients.fill(clients.createQueue(topic), numbered("order", 24));

    Subscriber subscriber =
        clients.subscriber(group, topic).with(it -> it.setConsumeMessageBatchMaxSize(8)).start();

    subscriber.inbox.awaitExactly(numbered("order", 24));
    assertThat(subscriber.inbox.deliveries()).extracting(Delivery::batchSize).containsOnly(8);
  }

  @Test
  void restartedConsumerResumesAtItsStoredOffset() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    clients.fill(queue, numbered("before", 5));
    Subscriber first = clients.subscriber(group, topic).start();
    first.awaitProgress(queue, 5);
    first.stop();
    clients.awaitStoredOffset(group, queue, 5);

    clients.fill(queue, numbered("after", 3));

    clients.subscriber(group, topic).start().inbox.awaitExactly(numbered("after", 3));
  }
}
