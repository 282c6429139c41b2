package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Clients.queue;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.delayed;
import static settle.harness.Messages.message;
import static settle.harness.Messages.numbered;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.message.MessageClientExt;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import settle.harness.Await;
import settle.harness.Clients;
import settle.harness.Server;
import settle.harness.SettleOnly;

/** What is left after kill -9. Each test has its own server, and new clients after the crash. */
@SettleOnly("RocketMQ writes offsets every 5 s, so it loses some that it has answered")
class CrashTest {
  private static final String TOPIC = "orders";
  private static final String GROUP = "billing";
  private static final int FIVE_SECOND_LEVEL = 2;

  private Server server;
  private Clients before;
  private Clients after;

  @BeforeEach
  void startServer() throws IOException {
    server = Server.start();
    before = new Clients(server);
    after = new Clients(server);
  }

  @AfterEach
  void stopServer() {
    before.close();
    after.close();
    server.close();
  }

  @Test
  void acknowledgedSendsKeepTheirOffsets() throws Exception {
    MessageQueue queue = before.createQueue(TOPIC);
    DefaultMQProducer producer = before.producer();
    List<SendResult> acknowledged = new CopyOnWriteArrayList<>();
    Thread sender = new Thread(() -> sendUntilFailure(producer, acknowledged));
    sender.start();
    Await.until("sends are under way", () -> acknowledged.size() >= 200);

    server.kill();
    sender.join();
    server.restart();

    List<MessageExt> stored = after.read(queue, acknowledged.size());
    // The send that the crash cut short may be stored too.
    assertThat(stored).hasSizeBetween(acknowledged.size(), acknowledged.size() + 1);
    assertThat(bodies(stored)).isEqualTo(numbered("order", stored.size()));
    for (SendResult sent : acknowledged) {
      var message = (MessageClientExt) stored.get((int) sent.getQueueOffset());
      assertThat(message.getMsgId()).isEqualTo(sent.getMsgId());
      assertThat(message.getOffsetMsgId()).isEqualTo(sent.getOffsetMsgId());
    }
    assertThat(after.send(message(TOPIC, "next")).getQueueOffset()).isEqualTo(stored.size());
  }

  @Test
  void topicsKeepTheirQueues() throws Exception {
    List<MessageQueue> queues = before.createTopic(TOPIC, 7);

    server.kill();
    server.restart();

    assertThat(after.producer().fetchPublishMessageQueues(TOPIC)).isEqualTo(queues);
  }

  @Test
  void groupResumesAtItsAnsweredOffset() throws Exception {
    MessageQueue queue = before.createQueue(TOPIC);
    before.fill(queue, List.of("done", "done too", "waiting"));
    before.puller(GROUP).pull(queue, "*", 0, 2);
    before.storeOffset(GROUP, queue, 2);

    server.kill();
    before.close();
    server.restart();

    assertThat(after.storedOffset(GROUP, queue)).isEqualTo(2);
    after.subscriber(GROUP, TOPIC).start().inbox.awaitExactly(List.of("waiting"));
  }

  @Test
  void waitingRetryAndDelayedMessageStillArriveOnTime() throws Exception {
    MessageQueue queue = before.createQueue(TOPIC);
    before.fill(queue, List.of("failed"));
    DefaultMQPullConsumer puller = before.puller(GROUP);
    MessageExt failed = puller.pull(queue, "*", 0, 1).getMsgFoundList().get(0);
    long due = System.currentTimeMillis() + 5000;
    puller.sendMessageBack(failed, FIVE_SECOND_LEVEL, Server.BROKER);
    before.send(delayed(TOPIC, FIVE_SECOND_LEVEL, "reminder"));

    server.kill();
    server.restart();

    MessageExt retry = after.readOnlyMessage(queue(MixAll.getRetryTopic(GROUP), 0));
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(due);
    assertThat(retry.getMsgId()).isEqualTo(failed.getMsgId());
    assertThat(retry.getReconsumeTimes()).isEqualTo(1);
    assertThat(bodies(after.read(queue, 2))).containsExactly("failed", "reminder");
  }

  private static void sendUntilFailure(DefaultMQProducer producer, List<SendResult> acknowledged) {
    producer.setSendMsgTimeout(5000);
    try {
      while (true) {
        acknowledged.add(producer.send(message(TOPIC, "order-" + acknowledged.size())));
      }
    } catch (Exception serverIsGone) {
      // The test counts the sends that were acknowledged first.
    }
  }
}
