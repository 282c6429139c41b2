package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static settle.harness.Clients.queue;
import static settle.harness.Clients.unique;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.body;
import static settle.harness.Messages.message;
import static settle.harness.Messages.tagged;

import java.util.ArrayList;
import java.util.List;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageConst;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Inbox.Delivery;
import settle.harness.Messages;
import settle.harness.Server;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

class RetryTest extends ClientTest {
  private static final int ONE_SECOND_LEVEL = 1;
  private static final int NO_RETRY = -1;

  private final MessageQueue deadLetters = queue(MixAll.getDLQTopic(group), 0);
  private MessageQueue queue;

  @BeforeEach
  void createQueue() throws Exception {
    queue = clients.createQueue(topic);
  }

  @Test
  void failedMessageReturnsAsItselfWithHigherCount() throws Exception {
    Subscriber subscriber = failingTimes(2).retryLevel(ONE_SECOND_LEVEL).start();
    subscriber.discoverRetryTopic();
    Message message = tagged(topic, "paid", "order");
    message.setKeys("order-17");
    message.putUserProperty("city", "北京");

    SendResult sent = clients.send(message);

    List<MessageExt> attempts = subscriber.inbox.awaitMessages(3);
    assertThat(attempts).extracting(MessageExt::getReconsumeTimes).containsExactly(0, 1, 2);
    assertThat(attempts)
        .extracting(MessageExt::getMsgId, Message::getTopic, Message::getTags, Message::getKeys,
            attempt -> attempt.getUserProperty("city"), Messages::body)
        .containsOnly(tuple(sent.getMsgId(), topic, "paid", "order-17", "北京", "order"));
    // A client whose send-back is refused resends by itself, with a delay of 10 s or more.
    assertThat(millisBefore(1, subscriber)).isBetween(1000L, 9999L);
    assertThat(millisBefore(2, subscriber)).isBetween(1000L, 9999L);
  }

  @Test
  void firstRetryWaitsTenSecondsByDefault() throws Exception {
    Subscriber subscriber = failingTimes(1).start().discoverRetryTopic();

    clients.send(message(topic, "order"));

    assertThat(millisBefore(1, subscriber)).isBetween(10_000L, 29_999L);
  }

  @Test
  void retryGoesOnlyToTheGroupThatFailed() throws Exception {
    Subscriber failing = failingTimes(1).retryLevel(ONE_SECOND_LEVEL).start().discoverRetryTopic();
    Subscriber other = clients.subscriber(unique("other"), topic).start().discoverRetryTopic();

    clients.send(message(topic, "order"));
    failing.inbox.awaitMessages(2);
    clients.send(message(topic, "later"));

    other.inbox.awaitExactly(List.of("order", "later"));
  }

  @Test
  void messageOutOfRetriesIsDeadLettered() throws Exception {
    Subscriber subscriber = failingTimes(Integer.MAX_VALUE)
        .retryLevel(ONE_SECOND_LEVEL)
        .with(it -> it.setMaxReconsumeTimes(2))
        .start()
        .discoverRetryTopic();

    SendResult sent = clients.send(message(topic, "poison"));

    MessageExt dead = clients.readOnlyMessage(deadLetters);
    assertThat(body(dead)).isEqualTo("poison");
    assertThat(dead.getMsgId()).isEqualTo(sent.getMsgId());
    assertThat(dead.getReconsumeTimes()).isEqualTo(3);
    assertThat(dead.getProperty(MessageConst.PROPERTY_RETRY_TOPIC)).isEqualTo(topic);
    assertThat(dead.getProperty(MessageConst.PROPERTY_ORIGIN_MESSAGE_ID))
        .isEqualTo(sent.getOffsetMsgId());
    assertThat(subscriber.inbox.messages()).hasSize(3);
  }

  @Test
  void negativeDelayLevelDeadLettersAtOnce() throws Exception {
    Subscriber subscriber = failingTimes(1).retryLevel(NO_RETRY).start();

    clients.send(message(topic, "poison"));

    assertThat(body(clients.readOnlyMessage(deadLetters))).isEqualTo("poison");
    assertThat(subscriber.inbox.messages()).hasSize(1);
  }

  @Test
  @SettleOnly("RocketMQ starts a chain of retries for each send-back")
  void repeatedSendBackMakesOneRetry() throws Exception {
    clients.fill(queue, List.of("twice", "once"));
    DefaultMQPullConsumer puller = clients.puller(group);
    List<MessageExt> pulled = puller.pull(queue, "*", 0, 2).getMsgFoundList();

    for (int index : List.of(0, 0, 1)) {
      puller.sendMessageBack(pulled.get(index), ONE_SECOND_LEVEL, Server.BROKER);
    }

    MessageQueue retries = queue(MixAll.getRetryTopic(group), 0);
    assertThat(bodies(clients.read(retries, 2))).containsExactly("twice", "once");
  }

  @Test
  @SettleOnly("RocketMQ starts a chain of retries for each send-back")
  void chainStaysSingleThoughEveryLinkIsSentBackAgainLater() throws Exception {
    clients.fill(queue, List.of("poison", "last"));
    DefaultMQPullConsumer puller = clients.puller(group);
    puller.setMaxReconsumeTimes(2);
    List<MessageExt> pulled = puller.pull(queue, "*", 0, 2).getMsgFoundList();
    MessageQueue retries = queue(MixAll.getRetryTopic(group), 0);

    List<MessageExt> chain = new ArrayList<>(pulled.subList(0, 1));
    for (int retry = 1; retry <= 2; retry++) {
      sendBack(puller, chain);
      chain.add(clients.read(retries, retry).get(retry - 1));
    }
    sendBack(puller, chain);
    sendBack(puller, chain);
    puller.sendMessageBack(pulled.get(1), ONE_SECOND_LEVEL, Server.BROKER);

    assertThat(bodies(clients.read(retries, 3))).containsExactly("poison", "poison", "last");
    assertThat(clients.readOnlyMessage(deadLetters).getReconsumeTimes()).isEqualTo(3);
  }

  private static void sendBack(DefaultMQPullConsumer puller, List<MessageExt> messages)
      throws Exception {
    for (MessageExt message : messages) {
      puller.sendMessageBack(message, ONE_SECOND_LEVEL, Server.BROKER);
    }
  }

  private Subscriber failingTimes(int times) {
    return clients.subscriber(group, topic).failing(message -> message.getReconsumeTimes() < times);
  }

  /** How long the subscriber waited for its retry number {@code retry}, counted from 1. */
  private static long millisBefore(int retry, Subscriber subscriber) {
    List<Delivery> attempts = subscriber.inbox.awaitDeliveries(retry + 1);
    return attempts.get(retry).atMillis() - attempts.get(retry - 1).atMillis();
  }
}
