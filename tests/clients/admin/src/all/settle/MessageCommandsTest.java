package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.queue;
import static settle.harness.Clients.unique;
import static settle.harness.Messages.message;
import static settle.harness.Messages.tagged;
import static settle.harness.Server.BROKER;

import java.util.List;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.junit.jupiter.api.Test;
import settle.harness.Subscriber;

class MessageCommandsTest extends AdminTest {
  @Test
  void sentMessageIsPrintedConsumedAndFoundByKeyAndOffset() throws Exception {
    fill(1);

    assertThat(mqadmin.run("sendMessage -t %s -p paid -k order-7 -c card", topic))
        .contains("SEND_OK");

    String id = clients.read(queue(topic, 0), 2).get(1).getMsgId();
    assertThat(mqadmin.run("printMsg -t %s -s card", topic))
        .contains("BODY: paid").doesNotContain("q0-0");
    assertThat(mqadmin.run("consumeMessage -t %s", topic)).contains("BODY: q0-0", "BODY: paid");
    assertThat(mqadmin.run("queryMsgByOffset -t %s -b %s -i 0 -o 1", topic, BROKER))
        .contains("Tags: [card]", "Keys: [order-7]");
    mqadmin.awaitOutput("queryMsgByKey -k order-7 -t " + topic, id + " 0 1");
  }

  @Test
  void searchByIdSaysWhichGroupsHaveConsumedIt() throws Exception {
    fill(1);
    SendResult sent = clients.send(tagged(topic, "card", "paid"));
    consume(2);
    String picky = unique("picky");
    clients.subscriber(picky, topic).tags("cash || cheque").start();

    String consumed = "consumerGroup=" + group + ", trackType=CONSUMED,";
    eventually(() -> assertThat(mqadmin.run(queryById(sent)))
        .contains("Queue Offset: 1\n", consumed)
        .contains("consumerGroup=" + picky + ", trackType=CONSUMED_BUT_FILTERED"));
    assertThat(mqadmin.run("queryMsgByUniqueKey -t %s -i %s", topic, sent.getMsgId()))
        .contains("Queue Offset: 1\n", consumed);
  }

  @Test
  void messageIsHandedStraightToOneConsumer() throws Exception {
    fill(1);
    SendResult sent = clients.send(message(topic, "twice"));
    Subscriber subscriber = consume(2);

    assertThat(mqadmin.run("%s -g %s -d %s", queryById(sent), group, onlyClientId()))
        .contains("CR_SUCCESS");

    subscriber.inbox.awaitExactly(List.of("q0-0", "twice", "twice"));
  }

  @Test
  void traceShowsWhoSentTheMessage() throws Exception {
    fill(1);
    DefaultMQProducer traced =
        clients.adopt(new DefaultMQProducer(unique("traced"), null, true, null));
    traced.start();

    String id = traced.send(message(topic, "order")).getMsgId();

    mqadmin.awaitOutput("queryMsgTraceById -i " + id, "Pub " + traced.getProducerGroup(),
        "success");
  }

  private String queryById(SendResult sent) {
    return "queryMsgById -i " + sent.getOffsetMsgId() + (Mqadmin.IS_4 ? "" : " -t " + topic);
  }
}
