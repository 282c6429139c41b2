package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Messages.body;
import static settle.harness.Messages.delayed;

import java.util.List;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Inbox.Delivery;
import settle.harness.Subscriber;

class DelayTest extends ClientTest {
  @Test
  void eachLevelWaitsItsTimeAndNeverLess() throws Exception {
    clients.createQueue(topic);
    Subscriber subscriber = clients.subscriber(group, topic).orderly().start();

    // There are 18 levels; a higher one means the longest. The fourth takes 30 s.
    for (int level = 19; level >= 1; level--) {
      clients.send(delayed(topic, level, "level-" + level));
    }

    List<Delivery> received = subscriber.inbox.awaitDeliveries(3);
    assertThat(subscriber.inbox.bodies()).containsExactly("level-1", "level-2", "level-3");
    assertThat(received.get(0).millisSinceSent()).isGreaterThanOrEqualTo(1000);
    assertThat(received.get(1).millisSinceSent()).isGreaterThanOrEqualTo(5000);
    assertThat(received.get(2).millisSinceSent()).isBetween(10_000L, 29_999L);
  }

  @Test
  void delayedMessageArrivesInItsQueueAsItWasSent() throws Exception {
    MessageQueue queue = clients.createTopic(topic, 4).get(2);
    Message message = delayed(topic, 1, "reminder");
    message.setTags("unpaid");

    SendResult sent = clients.producer().send(message, queue);

    MessageExt arrived = clients.readOnlyMessage(queue);
    assertThat(body(arrived)).isEqualTo("reminder");
    assertThat(arrived.getMsgId()).isEqualTo(sent.getMsgId());
    assertThat(arrived.getTopic()).isEqualTo(topic);
    assertThat(arrived.getTags()).isEqualTo("unpaid");
    assertThat(arrived.getDelayTimeLevel()).isEqualTo(1);
  }
}
