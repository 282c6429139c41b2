package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.apache.rocketmq.client.apis.consumer.FilterExpression;
import org.apache.rocketmq.client.apis.consumer.FilterExpressionType;
import org.apache.rocketmq.client.apis.consumer.SimpleConsumer;
import org.apache.rocketmq.client.apis.message.MessageView;
import org.apache.rocketmq.client.apis.producer.Producer;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Test;
import settle.harness.Await;
import settle.harness.Clients;
import settle.harness.Messages;

class ConsumerTest extends GrpcTest {
  @Test
  void aMessageComesBackOnceItsInvisibleTimeHasPassed() throws Exception {
    prepare("NORMAL", 16);
    producer().send(message("paid").build());
    SimpleConsumer consumer = consumer();
    MessageView first = receive(consumer, 1).get(0);

    consumer.changeInvisibleDuration(first, Duration.ofSeconds(1));

    MessageView second = receive(consumer, 1).get(0);
    assertThat(second.getMessageId()).isEqualTo(first.getMessageId());
    assertThat(second.getDeliveryAttempt()).isEqualTo(2);
    assertThatThrownBy(() -> consumer.ack(first)).hasMessageContaining("40013");
    consumer.ack(second);
  }

  @Test
  void anInvisibleTimeOutOfRangeIsRefused() throws Exception {
    prepare("NORMAL", 16);
    SimpleConsumer consumer = consumer();

    assertThatThrownBy(() -> consumer.receive(1, Duration.ofSeconds(9)))
        .hasMessageContaining("the invisibleTime is too small");
    assertThatThrownBy(() -> consumer.receive(1, Duration.ofHours(13)))
        .hasMessageContaining("the invisibleTime is too large");
  }

  @Test
  void aFilterPassesOverTheRest() throws Exception {
    prepare("NORMAL", 16);
    Producer producer = producer();
    for (String amount : List.of("5", "50", "500")) {
      producer.send(message(amount).addProperty("amount", amount).build());
    }

    var consumer = consumer(new FilterExpression("amount > 100", FilterExpressionType.SQL92));

    assertThat(receive(consumer, 1)).map(GrpcTest::body).containsExactly("500");
  }

  @Test
  void aPushConsumerRetriesAndThenGivesUp() throws Exception {
    prepare("NORMAL", 1);
    Producer producer = producer();
    producer.send(message("poison").build());
    producer.send(message("paid").build());

    List<String> seen = listen("poison"::equals);

    assertThat(Messages.body(awaitDeadLetter())).isEqualTo("poison");
    assertThat(seen).containsExactlyInAnyOrder("paid", "poison", "poison");
    assertThat(clients.requests()
        .getConsumerConnectionList(server.broker(), group, Clients.TIMEOUT_MILLIS)
        .getConnectionSet()).hasSize(1);
  }

  @Test
  void aFifoGroupKeepsOrderPastAMessageThatItGivesUpOn() throws Exception {
    prepare("FIFO", 1);
    Producer producer = producer();
    for (String step : List.of("made", "poison", "paid", "shipped")) {
      producer.send(message(step).setMessageGroup("order-7").build());
    }

    List<String> seen = listen("poison"::equals);

    assertThat(Messages.body(awaitDeadLetter())).isEqualTo("poison");
    Await.eventually(
        () -> assertThat(seen).containsExactly("made", "poison", "poison", "paid", "shipped"));
  }

  private MessageExt awaitDeadLetter() throws Exception {
    var queue = Clients.queue("%DLQ%" + group, 0);
    clients.awaitMaxOffset(queue, 1);
    return clients.readOnlyMessage(queue);
  }
}
