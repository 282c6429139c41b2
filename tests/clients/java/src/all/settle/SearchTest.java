package settle;

import static org.apache.rocketmq.client.producer.LocalTransactionState.COMMIT_MESSAGE;
import static org.apache.rocketmq.client.producer.LocalTransactionState.ROLLBACK_MESSAGE;
import static org.apache.rocketmq.client.producer.LocalTransactionState.UNKNOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.unique;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.body;
import static settle.harness.Messages.keyed;
import static settle.harness.Messages.numbered;
import static settle.harness.Messages.timeBetweenMessages;
import static settle.harness.Messages.with;
import static settle.harness.Refusals.assertRefused;

import java.util.List;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Messages;
import settle.harness.SettleOnly;
import settle.harness.Transactor;

/** RocketMQ indexes a message after acknowledging it, so most of these ask until it is found. */
class SearchTest extends ClientTest {
  private static final int NO_MESSAGE = 208;

  private MessageQueue queue;

  @BeforeEach
  void createQueue() throws Exception {
    queue = clients.createQueue(topic);
  }

  @Test
  void eachKeyFindsItsMessagesInItsTopic() throws Exception {
    clients.send(keyed(unique("other"), "order-17", "elsewhere"));
    clients.send(keyed(topic, "order-17 张三", "placed"));
    clients.send(keyed(topic, "order-170", "longer key"));
    clients.send(keyed(topic, "invoice-4 order-17", "paid"));

    awaitFound("order-17", "placed", "paid");
    awaitFound("张三", "placed");
    awaitFound("invoice-4", "paid");
    assertRefused(NO_MESSAGE, () -> clients.findByKey(topic, "order"));
  }

  @Test
  void limitKeepsTheNewestMatches() throws Exception {
    for (String step : numbered("step", 5)) {
      clients.send(keyed(topic, "order-17", step));
    }

    eventually(() -> assertThat(search("order-17", 2, 0, Long.MAX_VALUE))
        .containsExactlyInAnyOrder("step-3", "step-4"));
  }

  @Test
  void searchKeepsToItsPeriod() throws Exception {
    clients.send(keyed(topic, "order-17", "placed"));
    long now = System.currentTimeMillis();
    long minute = 60_000;

    eventually(() ->
        assertThat(search("order-17", 32, now - minute, now + minute)).containsExactly("placed"));
    assertRefused(NO_MESSAGE, () -> search("order-17", 32, 0, now - minute));
    assertRefused(NO_MESSAGE, () -> search("order-17", 32, now + minute, Long.MAX_VALUE));
  }

  @Test
  void eitherIdFindsItsMessage() throws Exception {
    SendResult sent = clients.fill(queue, numbered("order", 3)).get(1);

    eventually(() -> assertThat(List.of(
            clients.findByClientId(topic, sent.getMsgId()),
            clients.producer().viewMessage(topic, sent.getOffsetMsgId())))
        .extracting(Messages::body, MessageExt::getMsgId, MessageExt::getQueueOffset)
        .containsOnly(tuple("order-1", sent.getMsgId(), 1L)));
  }

  @Test
  void eachMessageOfBatchIsFound() throws Exception {
    SendResult sent = clients.producer()
        .send(List.of(keyed(topic, "order-1", "first"), keyed(topic, "order-2", "second")));

    awaitFound("order-2", "second");
    assertThat(body(clients.findByClientId(topic, sent.getMsgId().split(",")[1])))
        .isEqualTo("second");
    assertThat(body(clients.producer().viewMessage(topic, sent.getOffsetMsgId().split(",")[1])))
        .isEqualTo("second");
  }

  @Test
  void messagesThatWaitedAreFoundOnceAndRolledBackOnesNever() throws Exception {
    Transactor producer = clients.transactor(group, topic, UNKNOW);

    producer.send(keyed(topic, "order-17", "rolled back"), ROLLBACK_MESSAGE);
    producer.send(keyed(topic, "order-17", "committed"), COMMIT_MESSAGE);
    clients.send(with(keyed(topic, "order-17", "delayed"), "DELAY", 1));
    clients.awaitMaxOffset(queue, 2);

    awaitFound("order-17", "committed", "delayed");
  }

  @Test
  @SettleOnly("RocketMQ counts every key with the same hash against the limit")
  void keysWithOneJavaHashDoNotHideEachOther() throws Exception {
    assertThat("Aa").hasSameHashCodeAs("BB");
    clients.send(keyed(topic, "Aa", "wanted"));
    clients.send(keyed(topic, "BB", "newer"));

    assertThat(search("Aa", 1, 0, Long.MAX_VALUE)).containsExactly("wanted");
  }

  @Test
  @SettleOnly("RocketMQ indexes times in whole seconds")
  void periodIsExactToTheMillisecond() throws Exception {
    for (String step : numbered("step", 3)) {
      clients.send(keyed(topic, "order-17", step));
      timeBetweenMessages();
    }
    long stored = clients.read(queue, 3).get(1).getStoreTimestamp();

    assertThat(search("order-17", 32, stored, stored)).containsExactly("step-1");
  }

  private List<String> search(String key, int limit, long from, long to) throws Exception {
    return bodies(clients.producer().queryMessage(topic, key, limit, from, to).getMessageList());
  }

  private void awaitFound(String key, String... bodies) {
    eventually(() ->
        assertThat(bodies(clients.findByKey(topic, key))).containsExactlyInAnyOrder(bodies));
  }
}
