package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.body;
import static settle.harness.Messages.numbered;

import java.util.ArrayList;
import java.util.List;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.spring.core.RocketMQTemplate;
import org.apache.rocketmq.spring.support.RocketMQHeaders;
import org.junit.jupiter.api.Test;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;
import settle.harness.Outcome;
import settle.harness.Subscriber;

class TemplateTest extends SpringTest {
  @Test
  void syncSendKeepsItsTagKeysAndHeaders() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    Message<String> message = MessageBuilder.withPayload("order")
        .setHeader(RocketMQHeaders.KEYS, "order-17")
        .setHeader("city", "北京")
        .build();

    SendResult sent = template().syncSend(topic + ":paid", message);

    assertThat(sent.getSendStatus()).isEqualTo(SendStatus.SEND_OK);
    MessageExt stored = clients.readOnlyMessage(queue);
    assertThat(body(stored)).isEqualTo("order");
    assertThat(stored.getMsgId()).isEqualTo(sent.getMsgId());
    assertThat(stored.getTags()).isEqualTo("paid");
    assertThat(stored.getKeys()).isEqualTo("order-17");
    assertThat(stored.getUserProperty("city")).isEqualTo("北京");
  }

  @Test
  void asyncBatchAndOneWaySendsAreStored() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    RocketMQTemplate template = template();
    Outcome outcome = new Outcome();

    template.asyncSend(topic, "async", outcome);
    assertThat(outcome.await().getQueueOffset()).isZero();
    assertThat(template.syncSend(topic, List.of(text("a"), text("b"))).getQueueOffset()).isOne();
    template.sendOneWay(topic, "one way");

    assertThat(bodies(clients.read(queue, 4))).containsExactly("async", "a", "b", "one way");
  }

  @Test
  void compressedBodyIsStoredCompressedAndReadWhole() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    String text = "all work and no play ".repeat(5000);

    template().syncSend(topic, text);

    MessageExt stored = clients.readOnlyMessage(queue);
    assertThat(body(stored)).isEqualTo(text);
    assertThat(stored.getStoreSize()).isLessThan(text.length() / 10);
  }

  @Test
  void firstSendCreatesTheTopic() throws Exception {
    SendResult sent = template().syncSend(topic, "first");

    assertThat(body(clients.readOnlyMessage(sent.getMessageQueue()))).isEqualTo("first");
  }

  @Test
  void delayedMessageWaitsItsLevel() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    int fiveSecondLevel = 2;

    template().syncSend(topic, text("reminder"), 20_000, fiveSecondLevel);

    MessageExt arrived = clients.readOnlyMessage(queue);
    assertThat(body(arrived)).isEqualTo("reminder");
    assertThat(System.currentTimeMillis() - arrived.getBornTimestamp()).isBetween(5000L, 29_999L);
  }

  @Test
  void timersWaitTheirTimes() throws Exception {
    clients.createQueue(topic);
    Subscriber subscriber = clients.subscriber(group, topic).start();
    RocketMQTemplate template = template();
    long due = System.currentTimeMillis() + 3000;

    template.syncSendDelayTimeSeconds(topic, "seconds", 3);
    template.syncSendDelayTimeMills(topic, "millis", 3000);
    template.syncSendDeliverTimeMills(topic, "time", due);

    subscriber.inbox.awaitExactly(List.of("seconds", "millis", "time"));
    assertThat(subscriber.inbox.deliveries())
        .allSatisfy(delivery -> assertThat(delivery.atMillis()).isGreaterThanOrEqualTo(due));
  }

  @Test
  void receivePollsEveryQueue() throws Exception {
    clients.createTopic(topic, 4);
    for (SendResult sent : clients.send(topic, numbered("order", 8))) {
      clients.awaitMaxOffset(sent.getMessageQueue(), sent.getQueueOffset() + 1);
    }

    RocketMQTemplate template =
        template("rocketmq.pull-consumer.group=" + group, "rocketmq.pull-consumer.topic=" + topic);

    List<String> received = new ArrayList<>();
    eventually(() -> {
      received.addAll(template.receive(String.class, 100));
      assertThat(received).containsExactlyInAnyOrderElementsOf(numbered("order", 8));
    });
  }

  private static Message<String> text(String body) {
    return MessageBuilder.withPayload(body).build();
  }
}
