package settle;

import static org.apache.rocketmq.client.producer.LocalTransactionState.COMMIT_MESSAGE;
import static org.apache.rocketmq.client.producer.LocalTransactionState.ROLLBACK_MESSAGE;
import static org.apache.rocketmq.client.producer.LocalTransactionState.UNKNOW;
import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.message;
import static settle.harness.Messages.with;
import static settle.harness.Refusals.ILLEGAL_MESSAGE;
import static settle.harness.Refusals.assertRefused;

import java.util.List;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.SettleOnly;
import settle.harness.Transactor;

@SettleOnly("stores every send")
class IdempotencyTest extends ClientTest {
  private MessageQueue queue;

  @BeforeEach
  void createQueue() throws Exception {
    queue = clients.createQueue(topic);
  }

  @Test
  void repeatGetsTheFirstAnswerAndAnotherBodyIsRefused() throws Exception {
    // Long enough for the client to compress it.
    String paid = "paid".repeat(2000);
    SendResult first = clients.producer().send(payment("order-1", paid));
    SendResult again = clients.producer().send(payment("order-1", paid));

    assertThat(again.getOffsetMsgId()).isEqualTo(first.getOffsetMsgId());
    assertThat(assertRefused(ILLEGAL_MESSAGE, () -> clients.send(payment("order-1", "refunded"))))
        .contains("order-1", "another body");
    clients.producer().send(List.of(payment("order-2", "a"), payment("order-2", "a")));
    clients.send(message(topic, "last"));
    assertThat(bodies(clients.read(queue, 3))).containsExactly(paid, "a", "last");
  }

  @Test
  void transactionTakesItsKeyWhenItCommits() throws Exception {
    Transactor producer = clients.transactor(group, topic, UNKNOW);
    producer.send(payment("order-1", "declined"), ROLLBACK_MESSAGE);
    producer.send(payment("order-1", "paid"), COMMIT_MESSAGE);
    producer.send(payment("order-1", "paid"), COMMIT_MESSAGE);
    producer.send(message(topic, "last"), COMMIT_MESSAGE);

    assertThat(bodies(clients.read(queue, 2))).containsExactlyInAnyOrder("paid", "last");
  }

  private Message payment(String key, String body) {
    return with(message(topic, body), "IDEMPOTENCY_KEY", key);
  }
}
