package settle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static settle.Popper.LONG_LEASE_MILLIS;
import static settle.harness.Await.PATIENCE;
import static settle.harness.Await.PROMPTLY;
import static settle.harness.Clients.queue;
import static settle.harness.Clients.unique;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.body;
import static settle.harness.Messages.message;
import static settle.harness.Messages.numbered;
import static settle.harness.Messages.tagged;
import static settle.harness.Messages.with;
import static settle.harness.Refusals.BAD_PARAMETER;
import static settle.harness.Refusals.assertRefused;

import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.protocol.subscription.CustomizedRetryPolicy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Messages;
import settle.harness.SettleOnly;

/** POP, a request at a time. */
class PopTest extends ClientTest {
  private static final long LEASE_MILLIS = 4000;

  private MessageQueue queue;
  private Popper popper;

  @BeforeEach
  void createQueue() throws Exception {
    queue = clients.createQueue(topic);
    popper = new Popper(clients, server, group, topic);
  }

  @Test
  void leasedMessageIsHiddenFromItsGroupOnly() throws Exception {
    clients.fill(queue, numbered("order", 3));
    popper.with(it -> it.setMaxMsgNums(2));

    assertThat(bodies(popper.pop(LONG_LEASE_MILLIS))).containsExactly("order-0", "order-1");
    assertThat(bodies(popper.pop(LONG_LEASE_MILLIS))).containsExactly("order-2");
    assertThat(popper.pop(LONG_LEASE_MILLIS)).isEmpty();
    assertThat(new Popper(clients, server, unique("other"), topic).pop(LONG_LEASE_MILLIS))
        .hasSize(3);
  }

  @Test
  void unacknowledgedMessageReturnsAsItselfWithHigherCount() throws Exception {
    SendResult sent = clients.fill(queue, List.of("done", "dropped", "done too")).get(1);
    long start = System.currentTimeMillis();
    List<MessageExt> taken = popper.pop(LEASE_MILLIS);

    popper.acknowledge(taken.get(2));
    popper.acknowledge(taken.get(0));

    for (int count = 1; count <= 2; count++) {
      assertThat(popper.awaitOne(LEASE_MILLIS))
          .extracting(Messages::body, MessageExt::getMsgId, Message::getTopic,
              MessageExt::getReconsumeTimes)
          .containsExactly("dropped", sent.getMsgId(), topic, count);
      assertThat(System.currentTimeMillis() - start).isGreaterThanOrEqualTo(count * LEASE_MILLIS);
    }
  }

  @Test
  void returnedMessageCanBeAcknowledged() throws Exception {
    clients.fill(queue, List.of("done late", "dropped"));
    popper.pop(1000);
    List<MessageExt> returned = popper.await(2, LEASE_MILLIS);

    popper.acknowledge(returned.get(bodies(returned).indexOf("done late")));

    assertThat(body(popper.awaitOne(LONG_LEASE_MILLIS))).isEqualTo("dropped");
  }

  @Test
  void leaseCanBeExtendedAndItsNewHandleAcknowledges() throws Exception {
    clients.fill(queue, List.of("done", "slow"));
    List<MessageExt> taken = popper.pop(LEASE_MILLIS);
    long start = System.currentTimeMillis();

    for (MessageExt message : taken) {
      popper.changeLease(message, 2 * LEASE_MILLIS);
    }
    popper.acknowledge(taken.get(0));

    assertThat(body(popper.awaitOne(LONG_LEASE_MILLIS))).isEqualTo("slow");
    assertThat(System.currentTimeMillis() - start).isGreaterThanOrEqualTo(2 * LEASE_MILLIS);
  }

  @Test
  void leaseCanBeCutShort() throws Exception {
    clients.fill(queue, List.of("kept", "given back"));

    popper.changeLease(popper.pop(LONG_LEASE_MILLIS).get(1), 1000);

    assertThat(popper.awaitOne(LONG_LEASE_MILLIS))
        .extracting(Messages::body, MessageExt::getReconsumeTimes)
        .containsExactly("given back", 1);
  }

  @Test
  void heldRequestWakesWhenMessageArrives() throws Exception {
    Future<List<MessageExt>> held = popper.poll(LONG_LEASE_MILLIS, PATIENCE.toMillis());
    assertThatThrownBy(() -> held.get(500, MILLISECONDS)).isInstanceOf(TimeoutException.class);

    clients.send(message(topic, "wake up"));

    assertThat(bodies(held.get(PROMPTLY.toMillis(), MILLISECONDS))).containsExactly("wake up");
  }

  @Test
  void serverAppliesTagsAndConditions() throws Exception {
    clients.send(with(tagged(topic, "red", "pen"), "price", 3));
    clients.send(with(tagged(topic, "blue", "lamp"), "price", 100));
    clients.awaitMaxOffset(queue, 2);

    assertThat(selected("TAG", "red || green")).containsExactly("pen");
    assertThat(selected("SQL92", "price > 10")).containsExactly("lamp");
  }

  @Test
  void requestForTooManyIsRefused() {
    popper.with(it -> it.setMaxMsgNums(33));

    assertRefused(BAD_PARAMETER, () -> popper.pop(LEASE_MILLIS));
  }

  @Test
  void orderedQueueWaitsUntilAllThatIsOutIsAcknowledged() throws Exception {
    clients.fill(queue, numbered("step", 3));
    popper.ordered().with(it -> it.setMaxMsgNums(2));
    List<MessageExt> taken = popper.pop(LONG_LEASE_MILLIS);
    assertThat(bodies(taken)).containsExactly("step-0", "step-1");

    for (MessageExt message : taken) {
      assertThat(popper.pop(LONG_LEASE_MILLIS)).isEmpty();
      popper.acknowledge(message);
    }

    assertThat(body(popper.awaitOne(LONG_LEASE_MILLIS))).isEqualTo("step-2");
  }

  @Test
  void orderedQueueResumesAtItsFirstUnacknowledgedMessage() throws Exception {
    clients.fill(queue, numbered("step", 3));
    long start = System.currentTimeMillis();

    popper.acknowledge(popper.ordered().pop(LEASE_MILLIS).get(0));

    assertThat(popper.await(2, LONG_LEASE_MILLIS))
        .extracting(Messages::body, MessageExt::getReconsumeTimes)
        .containsExactly(tuple("step-1", 1), tuple("step-2", 1));
    assertThat(System.currentTimeMillis() - start).isGreaterThanOrEqualTo(LEASE_MILLIS);
  }

  @Test
  void repeatedOrderedAttemptGetsTheSameMessages() throws Exception {
    clients.fill(queue, List.of("step"));
    popper.ordered().with(it -> it.setAttemptId("lost")).pop(LONG_LEASE_MILLIS);

    assertThat(bodies(popper.pop(LONG_LEASE_MILLIS))).containsExactly("step");
    assertThat(popper.with(it -> it.setAttemptId("next")).pop(LONG_LEASE_MILLIS)).isEmpty();
  }

  @Test
  @SettleOnly("RocketMQ's broker leaves the limit to clients")
  void messageOutOfRetriesIsDeadLettered() throws Exception {
    SendResult sent = clients.fill(queue, List.of("poison")).get(0);
    popper.withGroup(it -> it.setRetryMaxTimes(2));

    for (int count = 0; count <= 2; count++) {
      assertThat(popper.awaitOne(300).getReconsumeTimes()).isEqualTo(count);
    }

    assertThat(awaitDeadLetter().getMsgId()).isEqualTo(sent.getMsgId());
    assertThat(popper.pop(LONG_LEASE_MILLIS)).isEmpty();
  }

  @Test
  @SettleOnly("RocketMQ's broker leaves the limit to clients")
  void orderedQueueMovesOnPastDeadLetter() throws Exception {
    clients.fill(queue, List.of("poison", "next"));
    popper.withGroup(it -> it.setRetryMaxTimes(1)).ordered().with(it -> it.setMaxMsgNums(1));

    assertThat(bodies(popper.await(2, 300))).containsExactly("poison", "poison");

    assertThat(body(popper.awaitOne(LONG_LEASE_MILLIS))).isEqualTo("next");
    assertThat(body(awaitDeadLetter())).isEqualTo("poison");
  }

  @Test
  @SettleOnly("RocketMQ's broker leaves the schedule to clients")
  void groupsScheduleCanOutlastTheLease() throws Exception {
    clients.fill(queue, List.of("order"));
    popper.withGroup(it -> it.getGroupRetryPolicy()
        .setCustomizedRetryPolicy(new CustomizedRetryPolicy(new long[] {3000})));
    long start = System.currentTimeMillis();

    assertThat(popper.await(2, 300)).hasSize(2);

    assertThat(System.currentTimeMillis() - start).isGreaterThanOrEqualTo(3000);
  }

  private List<String> selected(String type, String expression) throws Exception {
    return bodies(new Popper(clients, server, unique("group"), topic)
        .with(it -> it.setExpType(type))
        .with(it -> it.setExp(expression))
        .pop(LONG_LEASE_MILLIS));
  }

  private MessageExt awaitDeadLetter() throws Exception {
    return clients.readOnlyMessage(queue(MixAll.getDLQTopic(group), 0));
  }
}
