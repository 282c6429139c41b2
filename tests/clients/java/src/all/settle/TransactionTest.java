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
import static settle.harness.Messages.immune;
import static settle.harness.Messages.keyed;
import static settle.harness.Messages.message;
import static settle.harness.Messages.with;

import java.util.List;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.common.sysflag.MessageSysFlag;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import settle.harness.Await;
import settle.harness.ClientTest;
import settle.harness.Messages;
import settle.harness.SettleOnly;
import settle.harness.Transactor;
import settle.harness.Transactor.Half;

@Order(2)
class TransactionTest extends ClientTest {
  private MessageQueue queue;

  @BeforeEach
  void createQueue() throws Exception {
    queue = clients.createQueue(topic);
  }

  @Test
  void messageEntersItsQueueOnlyWhenCommitted() throws Exception {
    Transactor producer = answering(UNKNOW);
    Message message = with(keyed(topic, "order-17", "payment"), "city", "北京");
    message.setTags("paid");

    Half half = producer.prepare(message);
    clients.fill(queue, List.of("plain"));
    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("plain");
    producer.end(half, COMMIT_MESSAGE);

    List<MessageExt> stored = clients.read(queue, 2);
    assertThat(bodies(stored)).containsExactly("plain", "payment");
    assertThat(stored.get(1))
        .extracting(MessageExt::getMsgId, Message::getTopic, Message::getTags, Message::getKeys,
            it -> it.getUserProperty("city"),
            it -> MessageSysFlag.getTransactionValue(it.getSysFlag()))
        .containsExactly(half.sent().getMsgId(), topic, "paid", "order-17", "北京",
            MessageSysFlag.TRANSACTION_COMMIT_TYPE);
  }

  @Test
  void onlyUndecidedTransactionIsCheckedAndNotForSixSeconds() throws Exception {
    Transactor producer = answering(COMMIT_MESSAGE);

    producer.send(message(topic, "rolled back"), ROLLBACK_MESSAGE);
    producer.send(message(topic, "committed"), COMMIT_MESSAGE);
    SendResult sent = producer.send(with(message(topic, "undecided"), "city", "北京"), UNKNOW);

    assertThat(bodies(clients.read(queue, 2))).containsExactly("committed", "undecided");
    assertThat(producer.checks.messages())
        .extracting(Messages::body, Message::getTopic, Message::getTransactionId,
            it -> it.getUserProperty("city"))
        .containsOnly(tuple("undecided", topic, sent.getMsgId(), "北京"));
    assertThat(producer.checks.deliveries().get(0).millisSinceSent()).isGreaterThanOrEqualTo(6000);
  }

  @Test
  void checkAnsweredWithRollbackDeliversNothing() throws Exception {
    Transactor producer = answering(ROLLBACK_MESSAGE);

    producer.send(immune(message(topic, "undecided"), 1), UNKNOW);
    producer.checks.awaitDeliveries(1);
    // Checks are answered in turn, so a second one shows that the first has been.
    producer.send(immune(message(topic, "undecided too"), 1), UNKNOW);
    eventually(() -> assertThat(producer.checks.bodies()).contains("undecided too"));
    producer.send(message(topic, "committed"), COMMIT_MESSAGE);

    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("committed");
  }

  @Test
  void checkGoesToAnotherLiveProducerOfTheGroup() throws Exception {
    Transactor stranger = clients.transactor(unique("strangers"), topic, ROLLBACK_MESSAGE);
    Transactor sender = answering(UNKNOW);
    Transactor survivor = answering(COMMIT_MESSAGE);

    sender.prepare(message(topic, "orphan"));
    sender.stop();

    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("orphan");
    assertThat(survivor.checks.bodies()).containsOnly("orphan");
    assertThat(stranger.checks.bodies()).isEmpty();
  }

  @Test
  void checkWaitsUntilTheGroupHasProducerAgain() throws Exception {
    Transactor sender = answering(UNKNOW);
    sender.prepare(immune(message(topic, "orphan"), 2));
    sender.stop();
    Await.time(System.currentTimeMillis() + 4000);

    answering(COMMIT_MESSAGE);

    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("orphan");
  }

  @Test
  void compressedBodyIsWholeInTheCheckAndInTheQueue() throws Exception {
    Transactor producer = answering(COMMIT_MESSAGE);
    String text = "all work and no play ".repeat(5000);

    producer.send(immune(message(topic, text), 1), UNKNOW);

    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo(text);
    assertThat(producer.checks.bodies()).containsOnly(text);
  }

  @Test
  void immunityTimePutsOffTheCheck() throws Exception {
    Transactor producer = answering(COMMIT_MESSAGE);

    producer.send(immune(message(topic, "slow"), 11), UNKNOW);

    assertThat(producer.checks.awaitDeliveries(1).get(0).millisSinceSent())
        .isGreaterThanOrEqualTo(11_000);
    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("slow");
  }

  @Test
  @SettleOnly("RocketMQ checks transactions in the order of their sending")
  void shortImmunityTimeBringsTheCheckForward() throws Exception {
    Transactor producer = answering(COMMIT_MESSAGE);

    producer.send(message(topic, "usual"), UNKNOW);
    producer.send(immune(message(topic, "urgent"), 1), UNKNOW);

    assertThat(producer.checks.awaitBodies(2)).containsExactly("urgent", "usual");
  }

  @Test
  @SettleOnly("RocketMQ delivers the message for every commit")
  void firstDecisionStands() throws Exception {
    Transactor producer = answering(UNKNOW);
    Half rolledBack = producer.prepare(message(topic, "rolled back"));
    Half committed = producer.prepare(message(topic, "committed"));

    for (var decision : List.of(UNKNOW, ROLLBACK_MESSAGE, COMMIT_MESSAGE, COMMIT_MESSAGE)) {
      producer.end(rolledBack, decision);
    }
    for (var decision : List.of(COMMIT_MESSAGE, COMMIT_MESSAGE, ROLLBACK_MESSAGE, COMMIT_MESSAGE)) {
      producer.end(committed, decision);
    }
    producer.send(message(topic, "last"), COMMIT_MESSAGE);

    assertThat(bodies(clients.read(queue, 2))).containsExactly("committed", "last");
  }

  @Test
  @SettleOnly("RocketMQ sometimes delivers the message for both")
  void slowCommitAfterTheChecksCommitDeliversNothingMore() throws Exception {
    Transactor producer = answering(COMMIT_MESSAGE);

    producer.send(immune(message(topic, "slow"), 1), () -> {
      clients.awaitMaxOffset(queue, 1);
      return COMMIT_MESSAGE;
    });
    producer.send(message(topic, "last"), COMMIT_MESSAGE);

    assertThat(bodies(clients.read(queue, 2))).containsExactly("slow", "last");
  }

  @Test
  void anotherGroupCannotDecide() throws Exception {
    Transactor producer = answering(UNKNOW);
    Transactor stranger = clients.transactor(unique("strangers"), topic, UNKNOW);

    stranger.end(producer.prepare(message(topic, "not theirs")), COMMIT_MESSAGE);
    stranger.send(message(topic, "theirs"), COMMIT_MESSAGE);

    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("theirs");
  }

  private Transactor answering(LocalTransactionState answer) throws Exception {
    return clients.transactor(group, topic, answer);
  }
}
