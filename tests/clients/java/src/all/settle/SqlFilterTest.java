package settle;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.tagged;
import static settle.harness.Messages.with;
import static settle.harness.Refusals.BAD_FILTER;
import static settle.harness.Refusals.assertRefused;

import java.util.List;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.consumer.MessageSelector;
import org.apache.rocketmq.client.consumer.PullResult;
import org.apache.rocketmq.client.consumer.PullStatus;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

class SqlFilterTest extends ClientTest {
  private static final String BROKEN = "price > 10 AND AND city = 'Paris'";

  private MessageQueue queue;

  @BeforeEach
  void createQueue() throws Exception {
    queue = clients.createQueue(topic);
  }

  @Test
  void subscriberGetsOnlyWhatItsConditionSelects() throws Exception {
    Subscriber subscriber = clients.subscriber(group, topic).where("price > 10").start();

    sendCatalogue();

    subscriber.inbox.awaitExactly(List.of("book", "lamp"));
    subscriber.awaitProgress(queue, 4);
    assertThat(subscriber.inbox.bodies()).hasSize(2);
  }

  @Test
  void pullsAnswerEachKindOfCondition() throws Exception {
    sendCatalogue();
    DefaultMQPullConsumer puller = puller();

    for (var each : List.of(
        entry("price = 12", "book"),
        entry("price <> 12", "pen lamp"),
        entry("price <= 12.5", "pen book"),
        entry("price BETWEEN 3 AND 12", "pen book"),
        entry("price NOT BETWEEN 3 AND 12", "lamp"),
        entry("price IS NULL", "gift"),
        entry("NOT (price > 10)", "pen"),
        entry("city = '北京'", "book"),
        entry("city IN ('Paris', 'Rome')", "pen lamp"),
        entry("city STARTSWITH 'Ro' OR city ENDSWITH 'is'", "pen lamp"),
        entry("city CONTAINS 'ari'", "pen"),
        entry("TAGS = 'red' and (price < 5 or price is null)", "pen gift"))) {
      PullResult result = puller.pull(queue, MessageSelector.bySql(each.getKey()), 0, 32);
      assertThat(bodies(result.getMsgFoundList()))
          .as(each.getKey())
          .containsExactly(each.getValue().split(" "));
    }
  }

  @Test
  void pullMovesPastWhatItsConditionRejects() throws Exception {
    sendCatalogue();

    PullResult result = puller().pull(queue, MessageSelector.bySql("price > 1000"), 0, 32);

    assertThat(result.getPullStatus()).isEqualTo(PullStatus.NO_MATCHED_MSG);
    assertThat(result.getNextBeginOffset()).isEqualTo(4);
  }

  @Test
  void selectedMessageIsRetried() throws Exception {
    Subscriber subscriber = clients.subscriber(group, topic)
        .where("price = 12")
        .failing(message -> message.getReconsumeTimes() == 0)
        .retryLevel(1)
        .start()
        .discoverRetryTopic();

    sendCatalogue();

    subscriber.inbox.awaitExactly(List.of("book", "book"));
  }

  @Test
  void badConditionAbortsTheStart() {
    assertRefused(BAD_FILTER, clients.subscriber(group, topic).where(BROKEN)::start);
  }

  @Test
  @SettleOnly("RocketMQ logs the error, and serves the pull")
  void pullWithBadConditionIsRefused() throws Exception {
    DefaultMQPullConsumer puller = puller();

    assertRefused(BAD_FILTER, () -> puller.pull(queue, MessageSelector.bySql(BROKEN), 0, 32));
  }

  @Test
  @SettleOnly("RocketMQ's error lists the parser's tokens")
  void errorPointsAtTheFault() {
    assertThat(assertRefused(BAD_FILTER, clients.subscriber(group, topic).where(BROKEN)::start))
        .contains("column 16: expected a property or a value, found 'AND'");
  }

  private void sendCatalogue() throws Exception {
    clients.send(with(with(tagged(topic, "red", "pen"), "price", 3), "city", "Paris"));
    clients.send(with(with(tagged(topic, "red", "book"), "price", 12), "city", "北京"));
    clients.send(tagged(topic, "red", "gift"));
    clients.send(with(with(tagged(topic, "blue", "lamp"), "price", 100), "city", "Rome"));
    clients.awaitMaxOffset(queue, 4);
  }

  /** A pull consumer refuses SQL92 until a heartbeat has told it the server's version. */
  private DefaultMQPullConsumer puller() throws Exception {
    DefaultMQPullConsumer puller = clients.puller(group);
    eventually(() -> puller.pull(queue, MessageSelector.bySql("TRUE"), 0, 1));
    return puller;
  }
}
