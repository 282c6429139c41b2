package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Clients.unique;
import static settle.harness.Messages.body;
import static settle.harness.Messages.message;
import static settle.harness.Messages.timed;
import static settle.harness.Refusals.ILLEGAL_OPERATION;
import static settle.harness.Refusals.assertRefused;

import java.time.Duration;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.Await;
import settle.harness.ClientTest;
import settle.harness.SettleOnly;

class RecallTest extends ClientTest {
  private MessageQueue queue;

  @BeforeEach
  void createQueue() throws Exception {
    queue = clients.createQueue(topic);
  }

  @Test
  void recalledMessageNeverArrives() throws Exception {
    long due = System.currentTimeMillis() + 6000;
    SendResult sent = clients.send(timed(topic, due, "recalled"));
    clients.send(timed(topic, due + 1000, "kept"));

    assertThat(recall(sent)).isEqualTo(sent.getMsgId());

    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("kept");
  }

  @Test
  void deliveredMessageCannotBeRecalled() throws Exception {
    long due = System.currentTimeMillis() + 3000;
    SendResult sent = clients.send(timed(topic, due, "delivered"));
    clients.awaitMaxOffset(queue, 1);
    Await.time(due);

    assertRefused(ILLEGAL_OPERATION, () -> recall(sent));
  }

  @Test
  void handleIsGoodOnlyForItsTopic() throws Exception {
    String other = clients.createQueue(unique("other")).getTopic();
    SendResult sent = clients.send(timed(topic, System.currentTimeMillis() + 4000, "kept"));

    assertRefused(ILLEGAL_OPERATION,
        () -> clients.producer().recallMessage(other, sent.getRecallHandle()));

    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("kept");
  }

  @Test
  @SettleOnly("RocketMQ refuses a delay of over three days")
  void timerYearAheadCanBeRecalled() throws Exception {
    Message message = message(topic, "next year");
    message.setDelayTimeSec(Duration.ofDays(365).toSeconds());
    SendResult sent = clients.send(message);

    assertThat(recall(sent)).isEqualTo(sent.getMsgId());
  }

  private String recall(SendResult sent) throws Exception {
    return clients.producer().recallMessage(topic, sent.getRecallHandle());
  }
}
