package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.body;
import static settle.harness.Messages.message;
import static settle.harness.Messages.timed;
import static settle.harness.Messages.with;
import static settle.harness.Refusals.ILLEGAL_MESSAGE;
import static settle.harness.Refusals.assertRefused;

import java.time.Duration;
import java.util.List;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.ClientTest;
import settle.harness.Messages;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

class TimerTest extends ClientTest {
  private static final String SECONDS = "TIMER_DELAY_SEC";
  private static final String MILLIS = "TIMER_DELAY_MS";

  private MessageQueue queue;

  @BeforeEach
  void createQueue() throws Exception {
    queue = clients.createQueue(topic);
  }

  @Test
  void eachPropertySetsTimer() throws Exception {
    Subscriber subscriber = clients.subscriber(group, topic).start();
    long due = inMillis(3000);

    clients.send(with(message(topic, "seconds"), SECONDS, 3));
    clients.send(with(message(topic, "millis"), MILLIS, 3000));
    clients.send(timed(topic, due, "time"));

    subscriber.inbox.awaitExactly(List.of("seconds", "millis", "time"));
    assertThat(subscriber.inbox.deliveries()).allSatisfy(delivery ->
        assertThat(delivery.atMillis()).isGreaterThanOrEqualTo(due));
  }

  @Test
  void levelOutranksSecondsThenMillisThenTime() throws Exception {
    long inAnHour = inMillis(3_600_000);

    clients.send(with(with(timed(topic, inAnHour, "level"), SECONDS, 3600), "DELAY", 1));
    clients.send(with(with(timed(topic, inAnHour, "seconds"), MILLIS, 3_600_000), SECONDS, 1));
    clients.send(with(timed(topic, inAnHour, "millis"), MILLIS, 1000));

    assertThat(bodies(clients.read(queue, 3)))
        .containsExactlyInAnyOrder("level", "seconds", "millis");
  }

  @Test
  void timeInThePastDeliversNow() throws Exception {
    clients.send(timed(topic, inMillis(-60_000), "overdue"));
    clients.fill(queue, List.of("plain"));

    assertThat(bodies(clients.read(queue, 2))).containsExactly("overdue", "plain");
  }

  @Test
  void firedMessageIsAsItWasSent() throws Exception {
    long due = inMillis(2000);
    Message message = with(timed(topic, due, "reminder"), "city", "北京");
    message.setTags("unpaid");

    SendResult sent = clients.send(message);

    assertThat(clients.readOnlyMessage(queue))
        .extracting(MessageExt::getMsgId, Message::getTopic, Message::getTags, Messages::body,
            it -> it.getProperty("city"), it -> it.getProperty("TIMER_DELIVER_MS"))
        .containsExactly(sent.getMsgId(), topic, "unpaid", "reminder", "北京", Long.toString(due));
  }

  @Test
  void timerTooFarAheadOrNotNumberIsRefused() {
    long inTwoYears = inMillis(Duration.ofDays(730).toMillis());

    assertRefused(ILLEGAL_MESSAGE, () -> clients.send(timed(topic, inTwoYears, "late")));
    assertRefused(ILLEGAL_MESSAGE, () -> clients.send(with(message(topic, "odd"), MILLIS, "soon")));
  }

  @Test
  @SettleOnly("RocketMQ refuses a delay of over three days")
  void timerYearAheadIsAcceptedAndWaits() throws Exception {
    clients.send(timed(topic, inMillis(Duration.ofDays(365).toMillis()), "next year"));
    clients.send(with(message(topic, "soon"), MILLIS, 500));

    assertThat(body(clients.readOnlyMessage(queue))).isEqualTo("soon");
  }

  @Test
  void timersAreNeverEarly() throws Exception {
    Subscriber subscriber = clients.subscriber(group, topic).start();
    clients.send(topic, List.of("ready"));
    subscriber.inbox.awaitDeliveries(1);
    long first = inMillis(2000);

    for (int i = 29; i >= 0; i--) {
      long due = first + 37L * i;
      clients.send(timed(topic, due, Long.toString(due)));
    }

    assertThat(subscriber.inbox.awaitDeliveries(31).subList(1, 31)).allSatisfy(delivery ->
        assertThat(delivery.atMillis())
            .isGreaterThanOrEqualTo(Long.parseLong(body(delivery.message()))));
  }

  private static long inMillis(long millis) {
    return System.currentTimeMillis() + millis;
  }
}
