package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.TIMEOUT_MILLIS;
import static settle.harness.Messages.body;
import static settle.harness.Messages.message;
import static settle.harness.Messages.numbered;

import java.util.ArrayList;
import java.util.List;
import org.apache.rocketmq.common.message.MessageConst;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.common.message.MessageRequestMode;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import settle.harness.Await;
import settle.harness.ClientTest;
import settle.harness.Inbox.Delivery;
import settle.harness.Subscriber;

/** Push consumers that let the server say which queues they read, and whether by pull or POP. */
@Order(1)
class ServerAssignmentTest extends ClientTest {
  @Test
  void membersPullTheirSharesByDefault() throws Exception {
    clients.createTopic(topic, 4);
    Subscriber first = member().start();
    Subscriber second = member().start();
    eventually(() -> assertThat(List.of(first.queueIds(), second.queueIds()))
        .containsExactlyInAnyOrder(List.of(0, 1), List.of(2, 3)));

    clients.send(topic, numbered("order", 8));

    List<String> received = new ArrayList<>(first.inbox.awaitBodies(4));
    received.addAll(second.inbox.awaitBodies(4));
    assertThat(received).containsExactlyInAnyOrderElementsOf(numbered("order", 8));
  }

  @Test
  void poppingMemberGetsEveryQueueAndMovesTheGroupsOffsets() throws Exception {
    List<MessageQueue> queues = clients.createTopic(topic, 4);
    choosePop();
    Subscriber subscriber = member().start();

    clients.send(topic, numbered("order", 12));

    subscriber.inbox.awaitExactly(numbered("order", 12));
    assertThat(subscriber.inbox.messages())
        .allMatch(message -> message.getProperty(MessageConst.PROPERTY_POP_CK) != null);
    queues.forEach(queue -> clients.awaitStoredOffset(group, queue, 3));
  }

  @Test
  void twoPoppingMembersShareOneQueue() throws Exception {
    clients.createQueue(topic);
    choosePop();
    Subscriber first = member().start();
    Subscriber second = member().start();

    List<String> sent = new ArrayList<>();
    Await.until("both have messages", () -> {
      sent.add("order-" + sent.size());
      clients.send(message(topic, sent.get(sent.size() - 1)));
      return !first.inbox.bodies().isEmpty() && !second.inbox.bodies().isEmpty();
    });

    eventually(() -> assertThat(List.of(first, second))
        .flatMap(member -> member.inbox.bodies())
        .containsExactlyInAnyOrderElementsOf(sent));
  }

  @Test
  void failedMessageReturnsAfterTenSecondsAndConsumedOneDoesNot() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    choosePop();
    Subscriber subscriber = member()
        .with(it -> it.setPopInvisibleTime(8000))
        .failing(message -> body(message).equals("failed") && message.getReconsumeTimes() == 0)
        .start();

    clients.fill(queue, List.of("consumed", "failed"));

    subscriber.inbox.awaitExactly(List.of("consumed", "failed", "failed"));
    Delivery retry = subscriber.inbox.deliveries().get(2);
    assertThat(retry.message().getReconsumeTimes()).isOne();
    assertThat(retry.message().getTopic()).isEqualTo(topic);
    assertThat(retry.millisSinceSent()).isGreaterThanOrEqualTo(10_000);
  }

  private Subscriber member() {
    return clients.subscriber(group, topic).with(it -> it.setClientRebalance(false));
  }

  private void choosePop() throws Exception {
    clients.requests().setMessageRequestMode(
        server.broker(), topic, group, MessageRequestMode.POP, 0, TIMEOUT_MILLIS);
  }
}
