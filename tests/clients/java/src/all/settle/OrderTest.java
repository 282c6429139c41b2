package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.PROMPTLY;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.queue;
import static settle.harness.Messages.body;
import static settle.harness.Messages.numbered;
import static settle.harness.Messages.tagged;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.rocketmq.client.consumer.AllocateMessageQueueStrategy;
import org.apache.rocketmq.client.producer.selector.SelectMessageQueueByHash;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Messages;
import settle.harness.Subscriber;
import settle.harness.Wiretap;

class OrderTest extends ClientTest {
  @Test
  void messagesWithOneKeyArriveInTheOrderSent() throws Exception {
    clients.createTopic(topic, 4);
    List<String> keys = numbered("order", 5);
    Subscriber subscriber = clients.subscriber(group, topic).orderly().start();

    for (String step : numbered("step", 10)) {
      for (String key : keys) {
        clients.producer().send(tagged(topic, key, step), new SelectMessageQueueByHash(), key);
      }
    }

    List<MessageExt> received = subscriber.inbox.awaitMessages(50);
    for (String key : keys) {
      assertThat(received)
          .filteredOn(message -> message.getTags().equals(key))
          .extracting(Messages::body)
          .isEqualTo(numbered("step", 10));
    }
  }

  @Test
  void lockedQueueHasOneReaderUntilItIsReleased() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    AtomicBoolean leaving = new AtomicBoolean();
    // A client that is shutting down may renew a lock that it has just released.
    Subscriber holder = claiming(queue, new Wiretap(request -> {
      if (leaving.get() && request.getCode() == Wiretap.LOCK_BATCH_MQ) {
        throw new IllegalStateException("the holder is leaving");
      }
    }));
    eventually(() -> assertThat(holder.queueIds()).containsExactly(0));
    Wiretap tap = new Wiretap();
    Subscriber rival = claiming(queue, tap);
    tap.awaitRequests(Wiretap.LOCK_BATCH_MQ, 1);

    clients.fill(queue, numbered("held", 5));
    holder.awaitProgress(queue, 5);
    assertThat(rival.queueIds()).isEmpty();
    assertThat(rival.inbox.bodies()).isEmpty();

    leaving.set(true);
    clients.storeOffset(group, queue, 5);
    holder.stop();
    clients.fill(queue, numbered("released", 5));
    eventually(PROMPTLY, () -> assertThat(rival.queueIds()).containsExactly(0));
    assertThat(rival.inbox.awaitBodies(5)).isEqualTo(numbered("released", 5));
  }

  @Test
  void failingMessageHoldsUpItsQueueUntilItIsDeadLettered() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    Subscriber subscriber = clients.subscriber(group, topic)
        .orderly()
        .failing(message -> body(message).equals("poison"))
        .with(it -> it.setMaxReconsumeTimes(2))
        .start()
        .discoverRetryTopic();

    clients.fill(queue, List.of("poison", "next"));

    assertThat(subscriber.inbox.awaitBodies(4))
        .containsExactly("poison", "poison", "poison", "next");
    assertThat(body(clients.readOnlyMessage(queue(MixAll.getDLQTopic(group), 0))))
        .isEqualTo("poison");
  }

  /** An orderly consumer that wants {@code queue}, whoever else is in the group. */
  private Subscriber claiming(MessageQueue queue, Wiretap tap) throws Exception {
    AllocateMessageQueueStrategy claim = new AllocateMessageQueueStrategy() {
      @Override
      public List<MessageQueue> allocate(
          String group, String member, List<MessageQueue> queues, List<String> members) {
        return queues.contains(queue) ? List.of(queue) : List.of();
      }

      @Override
      public String getName() {
        return "claim";
      }
    };
    return clients.subscriber(group, topic, tap)
        .orderly()
        .with(it -> it.setAllocateMessageQueueStrategy(claim))
        .start();
  }
}
