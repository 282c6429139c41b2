package settle;

import static org.apache.rocketmq.spring.annotation.ConsumeMode.ORDERLY;
import static org.apache.rocketmq.spring.annotation.MessageModel.BROADCASTING;
import static org.apache.rocketmq.spring.annotation.SelectorType.SQL92;
import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.PATIENCE;
import static settle.harness.Await.PROMPTLY;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.queue;
import static settle.harness.Messages.body;
import static settle.harness.Messages.numbered;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.apache.rocketmq.spring.core.RocketMQListener;
import org.apache.rocketmq.spring.core.RocketMQLocalRequestCallback;
import org.apache.rocketmq.spring.core.RocketMQReplyListener;
import org.apache.rocketmq.spring.core.RocketMQTemplate;
import org.junit.jupiter.api.Test;
import settle.harness.Inbox;
import settle.harness.Messages;
import settle.harness.SettleOnly;

class ListenerTest extends SpringTest {
  /** A payload that travels as JSON. */
  static class Order {
    public String city;
  }

  /** Keeps what it is given. */
  abstract static class Recorder extends Listener implements RocketMQListener<MessageExt> {
    final Inbox inbox = new Inbox();

    @Override
    public void onMessage(MessageExt message) {
      inbox.add(List.of(message));
    }
  }

  @RocketMQMessageListener(topic = TOPIC, consumerGroup = GROUP)
  static class Typed extends Listener implements RocketMQListener<Order> {
    final List<String> cities = new CopyOnWriteArrayList<>();

    @Override
    public void onMessage(Order order) {
      cities.add(order.city);
    }
  }

  @RocketMQMessageListener(topic = TOPIC, consumerGroup = GROUP)
  static class Clustered extends Recorder {}

  @RocketMQMessageListener(topic = TOPIC, consumerGroup = GROUP, selectorExpression = "red || blue")
  static class Filtered extends Recorder {}

  @RocketMQMessageListener(
      topic = TOPIC, consumerGroup = GROUP, selectorType = SQL92, selectorExpression = "price > 10")
  static class Selective extends Recorder {}

  @RocketMQMessageListener(topic = TOPIC, consumerGroup = GROUP)
  static class Responder extends Listener implements RocketMQReplyListener<Order, String> {
    @Override
    public String onMessage(Order order) {
      return "shipped to " + order.city;
    }
  }

  @RocketMQMessageListener(topic = TOPIC, consumerGroup = GROUP, messageModel = BROADCASTING)
  static class Broadcast extends Recorder {}

  @RocketMQMessageListener(topic = TOPIC, consumerGroup = GROUP, consumeMode = ORDERLY)
  static class Orderly extends Recorder {}

  @RocketMQMessageListener(
      topic = TOPIC, consumerGroup = GROUP, maxReconsumeTimes = 2, delayLevelWhenNextConsume = 1)
  static class Failing extends Recorder {
    @Override
    public void onMessage(MessageExt message) {
      super.onMessage(message);
      throw new IllegalStateException("this listener always fails");
    }
  }

  @Test
  void objectArrivesAsItsType() throws Exception {
    clients.createQueue(topic);
    Typed listener = listener(Typed.class);
    Order order = new Order();
    order.city = "北京";

    template().convertAndSend(topic, order);

    eventually(() -> assertThat(listener.cities).containsExactly("北京"));
  }

  @Test
  void listenerGetsOnlyItsTags() throws Exception {
    clients.createQueue(topic);
    Filtered listener = listener(Filtered.class);
    RocketMQTemplate template = template();

    for (String tag : List.of("green", "red", "grey", "blue")) {
      template.syncSend(topic + ":" + tag, tag);
    }

    listener.inbox.awaitExactly(List.of("red", "blue"));
  }

  @Test
  void listenerGetsOnlyWhatItsConditionSelects() throws Exception {
    clients.createQueue(topic);
    Selective listener = listener(Selective.class);
    RocketMQTemplate template = template();

    for (int price : List.of(9, 11, 10, 100)) {
      template.convertAndSend(topic, "costs " + price, Map.of("price", price));
    }

    listener.inbox.awaitExactly(List.of("costs 11", "costs 100"));
  }

  @Test
  void sendAndReceiveReturnsWhatTheListenerReturns() throws Exception {
    clients.createQueue(topic);
    listener(Responder.class);
    Order order = new Order();
    order.city = "北京";
    var reply = new CompletableFuture<String>();
    var callback = new RocketMQLocalRequestCallback<String>() {
      @Override
      public void onSuccess(String text) {
        reply.complete(text);
      }

      @Override
      public void onException(Throwable failure) {
        reply.completeExceptionally(failure);
      }
    };

    // Without both a callback and a key, client 5.3.2 stops waiting once the request is stored.
    template().sendAndReceive(topic, order, callback, "order-17", PATIENCE.toMillis());

    assertThat(reply.get()).isEqualTo("shipped to 北京");
  }

  @Test
  void applicationsInOneGroupShareTheQueues() throws Exception {
    clients.createTopic(topic, 4);
    Clustered first = listener(Clustered.class);
    Clustered second = listener(Clustered.class);
    eventually(PROMPTLY, () -> assertThat(List.of(first.queueIds(topic), second.queueIds(topic)))
        .containsExactlyInAnyOrder(List.of(0, 1), List.of(2, 3)));

    clients.send(topic, numbered("order", 8));

    List<String> received = new ArrayList<>(first.inbox.awaitBodies(4));
    received.addAll(second.inbox.awaitBodies(4));
    assertThat(received).containsExactlyInAnyOrderElementsOf(numbered("order", 8));
  }

  @Test
  void broadcastReachesEveryApplication() throws Exception {
    clients.createQueue(topic);
    Broadcast first = listener(Broadcast.class);
    Broadcast second = listener(Broadcast.class);

    clients.send(topic, numbered("price", 6));

    first.inbox.awaitExactly(numbered("price", 6));
    second.inbox.awaitExactly(numbered("price", 6));
  }

  @Test
  void messagesWithOneKeyArriveInTheOrderSent() throws Exception {
    clients.createTopic(topic, 4);
    Orderly listener = listener(Orderly.class);
    eventually(() -> assertThat(listener.queueIds(topic)).hasSize(4));
    RocketMQTemplate template = template();
    List<String> keys = numbered("order", 5);

    for (String step : numbered("step", 10)) {
      keys.forEach(key -> template.syncSendOrderly(topic + ":" + key, step, key));
    }

    List<MessageExt> received = listener.inbox.awaitMessages(50);
    for (String key : keys) {
      assertThat(received)
          .filteredOn(message -> message.getTags().equals(key))
          .extracting(Messages::body)
          .isEqualTo(numbered("step", 10));
    }
  }

  @Test
  void exceptionBringsRetriesAndThenDeadLetter() throws Exception {
    clients.createQueue(topic);
    Failing listener = listener(Failing.class);
    listener.discoverRetryTopic();

    template().syncSend(topic, "poison");

    assertThat(body(clients.readOnlyMessage(queue(MixAll.getDLQTopic(group), 0))))
        .isEqualTo("poison");
    assertThat(listener.inbox.messages())
        .extracting(MessageExt::getReconsumeTimes)
        .containsExactly(0, 1, 2);
  }

  @Test
  @SettleOnly("RocketMQ has no route until the first send")
  void listenerReadsItsTopicBeforeAnythingIsSent() {
    Clustered listener = listener(Clustered.class);

    template().syncSend(topic, "first");

    listener.inbox.awaitExactly(List.of("first"));
  }
}
