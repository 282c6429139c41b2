package settle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.rocketmq.client.apis.message.MessageView;
import org.apache.rocketmq.client.apis.producer.Producer;
import org.apache.rocketmq.client.apis.producer.SendReceipt;
import org.apache.rocketmq.client.apis.producer.Transaction;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import settle.harness.Forwarder;
import settle.harness.Inbox;
import settle.harness.Messages;
import settle.harness.Server;
import settle.harness.SettleOnly;

class ProducerTest extends GrpcTest {
  /** Large enough for the classic client to compress. */
  private static final String LARGE = "付款".repeat(20_000);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMessageArrivesWholeWithOrWithoutTls(boolean tls) throws Exception {
    prepare("NORMAL", 16);
    configuration.enableSsl(tls);
    SendReceipt receipt = producer().send(
        message(LARGE).setTag("paid").setKeys("a", "b").addProperty("region", "华东").build());

    MessageView received = receive(consumer(), 1).get(0);

    assertThat(received.getMessageId()).isEqualTo(receipt.getMessageId());
    assertThat(body(received)).isEqualTo(LARGE);
    assertThat(received.getTag()).contains("paid");
    assertThat(received.getKeys()).containsExactly("a", "b");
    assertThat(received.getProperties()).containsEntry("region", "华东");
    assertThat(received.getDeliveryAttempt()).isEqualTo(1);
  }

  @Test
  void messagesCrossToAndFromTheClassicClient() throws Exception {
    prepare("NORMAL", 16);
    Message classic = Messages.keyed(topic, "a b", LARGE);
    clients.send(classic);
    MessageView received = receive(consumer(), 1).get(0);
    assertThat(body(received)).isEqualTo(LARGE);
    assertThat(received.getKeys()).containsExactly("a", "b");

    SendReceipt receipt = producer().send(message("paid").setTag("new").setKeys("c").build());
    Inbox inbox = clients.subscriber(group + "-classic", topic).tags("new").start().inbox;
    MessageExt read = inbox.awaitMessages(1).get(0);
    assertThat(List.of(read.getMsgId(), read.getKeys(), Messages.body(read)))
        .containsExactly(receipt.getMessageId().toString(), "c", "paid");
  }

  @Test
  void aTimedMessageWaitsAndCanBeRecalled() throws Exception {
    prepare("DELAY", 16);
    Producer producer = producer();
    long due = System.currentTimeMillis() + 2000;
    SendReceipt later = producer.send(message("later").setDeliveryTimestamp(due + 600_000).build());
    producer.send(message("soon").setDeliveryTimestamp(due).build());

    assertThat(producer.recallMessage(topic, later.getRecallHandle()).getMessageId())
        .isEqualTo(later.getMessageId());
    MessageView received = receive(consumer(), 1).get(0);
    assertThat(received.getDeliveryTimestamp()).contains(due);
    // RocketMQ's timers round down.
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(due - 1000);
  }

  @Test
  void aTransactionIsDecidedByItsProducerOrByACheck() throws Exception {
    prepare("TRANSACTION", 16);
    Producer producer = producer();
    Transaction rolledBack = producer.beginTransaction();
    producer.send(message("rolled back").build(), rolledBack);
    rolledBack.rollback();
    Transaction committed = producer.beginTransaction();
    producer.send(message("committed").build(), committed);
    committed.commit();
    producer.send(message("checked").build(), producer.beginTransaction());

    assertThat(receive(consumer(), 2)).map(GrpcTest::body).containsOnly("committed", "checked");
  }

  @Test
  @SettleOnly("RocketMQ creates nothing for these clients, and routes them to its own port")
  void aNewTopicTakesEveryKindThroughAForwardedPort() throws Exception {
    int port = Server.sparePort();
    int target = Integer.parseInt(server.grpc().split(":")[1]);
    try (Forwarder forwarder = new Forwarder(port, target)) {
      configuration.setEndpoints(Server.HOST + ":" + port);
      Producer producer = producer();
      producer.send(message(LARGE).build());
      producer.send(message("ordered").setMessageGroup("7").build());
      producer.send(message("timed").setDeliveryTimestamp(System.currentTimeMillis()).build());

      assertThat(receive(consumer(), 3)).map(GrpcTest::body)
          .containsExactlyInAnyOrder(LARGE, "ordered", "timed");
      assertThat(forwarder.bytesToServer()).isGreaterThan(LARGE.length());
    }
  }
}
