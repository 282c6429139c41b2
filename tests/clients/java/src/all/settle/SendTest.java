package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.body;
import static settle.harness.Messages.message;
import static settle.harness.Messages.numbered;
import static settle.harness.Messages.tagged;
import static settle.harness.Refusals.ILLEGAL_MESSAGE;
import static settle.harness.Refusals.assertRefused;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.UtilAll;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageClientExt;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Messages;
import settle.harness.Outcome;
import settle.harness.Server;

class SendTest extends ClientTest {
  private MessageQueue queue;

  @BeforeEach
  void createQueue() throws Exception {
    queue = clients.createQueue(topic);
  }

  @Test
  void syncSendsTakeConsecutiveOffsets() throws Exception {
    List<SendResult> sent = clients.send(topic, numbered("order", 3));

    assertThat(sent).extracting(SendResult::getQueueOffset).containsExactly(0L, 1L, 2L);
    assertThat(sent).extracting(SendResult::getMessageQueue).containsOnly(queue);
    assertThat(bodies(clients.read(queue, 3))).isEqualTo(numbered("order", 3));
  }

  @Test
  void asyncSendsAreStoredWhereTheirCallbacksSay() throws Exception {
    List<String> bodies = numbered("order", 200);
    List<Outcome> outcomes = Stream.generate(Outcome::new).limit(bodies.size()).toList();
    for (int i = 0; i < bodies.size(); i++) {
      clients.producer().send(message(topic, bodies.get(i)), outcomes.get(i));
    }

    List<String> stored = bodies(clients.read(queue, bodies.size()));
    assertThat(stored).hasSameSizeAs(bodies);
    for (int i = 0; i < bodies.size(); i++) {
      SendResult result = outcomes.get(i).await();
      assertThat(result.getSendStatus()).isEqualTo(SendStatus.SEND_OK);
      assertThat(stored.get((int) result.getQueueOffset())).isEqualTo(bodies.get(i));
    }
  }

  @Test
  void oneWaySendsAreStored() throws Exception {
    List<String> bodies = numbered("click", 20);
    for (String body : bodies) {
      clients.producer().sendOneway(message(topic, body));
    }

    assertThat(bodies(clients.read(queue, 20))).containsExactlyInAnyOrderElementsOf(bodies);
  }

  @Test
  void batchBecomesSeparateMessagesAtConsecutiveOffsets() throws Exception {
    clients.send(message(topic, "before"));
    List<Message> batch = List.of(tagged(topic, "red", "a"), tagged(topic, "blue", "b"));
    batch.get(1).setFlag(7);

    SendResult sent = clients.producer().send(batch);

    assertThat(sent.getQueueOffset()).isEqualTo(1);
    List<MessageExt> stored = clients.read(queue, 3).subList(1, 3);
    assertThat(stored)
        .extracting(Messages::body, Message::getTags, Message::getFlag, MessageExt::getQueueOffset)
        .containsExactly(tuple("a", "red", 0, 1L), tuple("b", "blue", 7, 2L));
    assertThat(stored).extracting(MessageExt::getMsgId).containsExactly(sent.getMsgId().split(","));
    assertThat(stored)
        .extracting(SendTest::offsetMsgId)
        .containsExactly(sent.getOffsetMsgId().split(","));
  }

  @Test
  void messageKeepsItsTagKeysFlagAndProperties() throws Exception {
    Message message = tagged(topic, "已付款", "paid");
    message.setKeys(List.of("order-17", "customer-4"));
    message.setFlag(-42);
    Map<String, String> properties =
        Map.of("city", "Zürich 北京 🚀", "地区", "east", "json", "{\"a\":\"b\\c\"}\n\t");
    properties.forEach(message::putUserProperty);

    clients.send(message);

    MessageExt stored = clients.readOnlyMessage(queue);
    assertThat(stored.getTopic()).isEqualTo(topic);
    assertThat(stored.getTags()).isEqualTo("已付款");
    assertThat(stored.getKeys()).isEqualTo("order-17 customer-4");
    assertThat(stored.getFlag()).isEqualTo(-42);
    assertThat(stored.getProperties()).containsAllEntriesOf(properties);
  }

  @Test
  void messageSaysWhenAndWhereItWasStored() throws Exception {
    long before = System.currentTimeMillis();
    SendResult sent = clients.send(message(topic, "paid"));
    long after = System.currentTimeMillis();

    MessageExt stored = clients.readOnlyMessage(queue);
    assertThat(stored.getMsgId()).isEqualTo(sent.getMsgId());
    assertThat(offsetMsgId(stored)).isEqualTo(sent.getOffsetMsgId());
    assertThat(stored.getBornTimestamp()).isBetween(before, after);
    assertThat(stored.getStoreTimestamp()).isBetween(stored.getBornTimestamp(), after);
    assertThat(stored.getBornHostString()).isEqualTo(Server.HOST);
    assertThat(stored.getStoreHost())
        .isEqualTo(new InetSocketAddress(Server.HOST, server.brokerPort()));
    assertThat(stored.getBodyCRC()).isEqualTo(UtilAll.crc32(stored.getBody()));
    assertThat(stored.getReconsumeTimes()).isZero();
    assertThat(stored.getProperty("CLUSTER")).isEqualTo(Server.CLUSTER);
  }

  @Test
  void compressedBodyIsStoredCompressedAndReadWhole() throws Exception {
    String text = "all work and no play ".repeat(5000);

    clients.send(message(topic, text));

    MessageExt stored = clients.readOnlyMessage(queue);
    assertThat(body(stored)).isEqualTo(text);
    assertThat(stored.getStoreSize()).isLessThan(text.length() / 10);
  }

  @Test
  void bodyOfFourMebibytesIsReadWhole() throws Exception {
    byte[] noise = new byte[4 << 20];
    new Random(1).nextBytes(noise);
    clients.producer().setCompressMsgBodyOverHowmuch(Integer.MAX_VALUE);

    clients.send(new Message(topic, noise));

    assertThat(clients.readOnlyMessage(queue).getBody()).isEqualTo(noise);
  }

  @Test
  void oversizeBodyIsRefusedAndTakesNoOffset() throws Exception {
    DefaultMQProducer producer = clients.producer();
    producer.setMaxMessageSize(8 << 20);
    producer.setCompressMsgBodyOverHowmuch(Integer.MAX_VALUE);

    assertRefused(ILLEGAL_MESSAGE,
        () -> producer.send(new Message(topic, new byte[5 << 20]), queue));
    assertThat(clients.send(message(topic, "small")).getQueueOffset()).isZero();
  }

  private static String offsetMsgId(MessageExt message) {
    return ((MessageClientExt) message).getOffsetMsgId();
  }
}
