package settle;

import static org.apache.rocketmq.client.producer.LocalTransactionState.COMMIT_MESSAGE;
import static org.apache.rocketmq.client.producer.LocalTransactionState.ROLLBACK_MESSAGE;
import static org.apache.rocketmq.client.producer.LocalTransactionState.UNKNOW;
import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Clients.TIMEOUT_MILLIS;
import static settle.harness.Clients.queue;
import static settle.harness.Messages.bodies;
import static settle.harness.Messages.body;
import static settle.harness.Messages.delayed;
import static settle.harness.Messages.keyed;
import static settle.harness.Messages.message;
import static settle.harness.Messages.numbered;
import static settle.harness.Messages.timeBetweenMessages;
import static settle.harness.Messages.timed;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.message.MessageClientExt;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;
import settle.harness.Await;
import settle.harness.KillTest;
import settle.harness.Server;
import settle.harness.SettleOnly;
import settle.harness.Transactor;
import settle.harness.Transactor.Half;

@SettleOnly("RocketMQ writes offsets every 5 s, so it loses some that it has answered")
class CrashTest extends KillTest {
  private static final int ONE_SECOND_LEVEL = 1;
  private static final int FIVE_SECOND_LEVEL = 2;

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

    crash();

    assertThat(after.producer().fetchPublishMessageQueues(TOPIC)).isEqualTo(queues);
  }

  @Test
  void groupResumesAtItsAnsweredOffset() throws Exception {
    MessageQueue queue = before.createQueue(TOPIC);
    before.fill(queue, List.of("done", "done too", "waiting"));
    before.puller(GROUP).pull(queue, "*", 0, 2);
    before.storeOffset(GROUP, queue, 2);

    crash();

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

    crash();

    MessageExt retry = after.readOnlyMessage(queue(MixAll.getRetryTopic(GROUP), 0));
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(due);
    assertThat(retry.getMsgId()).isEqualTo(failed.getMsgId());
    assertThat(retry.getReconsumeTimes()).isEqualTo(1);
    assertThat(bodies(after.read(queue, 2))).containsExactly("failed", "reminder");
  }

  @Test
  void sendBackRepeatedAfterTheCrashMakesNoSecondRetry() throws Exception {
    MessageQueue queue = before.createQueue(TOPIC);
    before.fill(queue, List.of("twice", "once"));
    DefaultMQPullConsumer puller = before.puller(GROUP);
    List<MessageExt> pulled = puller.pull(queue, "*", 0, 2).getMsgFoundList();
    puller.sendMessageBack(pulled.get(0), ONE_SECOND_LEVEL, Server.BROKER);

    crash();

    DefaultMQPullConsumer successor = after.puller(GROUP);
    for (MessageExt failed : successor.pull(queue, "*", 0, 2).getMsgFoundList()) {
      successor.sendMessageBack(failed, ONE_SECOND_LEVEL, Server.BROKER);
    }
    assertThat(bodies(after.read(queue(MixAll.getRetryTopic(GROUP), 0), 2)))
        .containsExactly("twice", "once");
  }

  @Test
  void timersFireOnceWhetherDueBeforeDuringOrAfterTheCrash() throws Exception {
    MessageQueue queue = before.createQueue(TOPIC);
    before.send(timed(TOPIC, System.currentTimeMillis() + 200, "before"));
    before.awaitMaxOffset(queue, 1);
    long start = System.currentTimeMillis();
    before.send(timed(TOPIC, start + 6000, "after"));
    before.send(timed(TOPIC, start + 2000, "during"));

    server.kill();
    Await.time(start + 2000);
    server.restart();

    assertThat(bodies(after.read(queue, 3))).containsExactly("before", "during", "after");
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(start + 6000);
  }

  @Test
  void undecidedTransactionIsCheckedWithTheNextProducer() throws Exception {
    MessageQueue queue = before.createQueue(TOPIC);
    before.transactor(GROUP, TOPIC, UNKNOW).send(message(TOPIC, "undecided"), UNKNOW);

    crash();

    Transactor successor = after.transactor(GROUP, TOPIC, COMMIT_MESSAGE);
    assertThat(body(after.readOnlyMessage(queue))).isEqualTo("undecided");
    assertThat(successor.checks.bodies()).containsExactly("undecided");
  }

  @Test
  void decisionsStandAndOpenTransactionCanStillBeEnded() throws Exception {
    MessageQueue queue = before.createQueue(TOPIC);
    Transactor first = before.transactor(GROUP, TOPIC, UNKNOW);
    Half rolledBack = first.prepare(message(TOPIC, "rolled back"));
    Half committed = first.prepare(message(TOPIC, "committed"));
    Half open = first.prepare(message(TOPIC, "open"));
    first.end(rolledBack, ROLLBACK_MESSAGE);
    first.end(committed, COMMIT_MESSAGE);
    before.awaitMaxOffset(queue, 1);

    crash();

    Transactor successor = after.transactor(GROUP, TOPIC, UNKNOW);
    for (Half half : List.of(rolledBack, committed, open)) {
      successor.end(half, COMMIT_MESSAGE);
    }
    assertThat(bodies(after.read(queue, 2))).containsExactly("committed", "open");
  }

  @Test
  void searchFindsMessagesFromBeforeAndAfter() throws Exception {
    MessageQueue queue = before.createQueue(TOPIC);
    SendResult old = before.send(keyed(TOPIC, "order-17", "placed"));
    long between = timeBetweenMessages();

    crash();

    after.send(keyed(TOPIC, "order-17", "paid"));
    assertThat(bodies(after.findByKey(TOPIC, "order-17")))
        .containsExactlyInAnyOrder("placed", "paid");
    assertThat(body(after.findByClientId(TOPIC, old.getMsgId()))).isEqualTo("placed");
    assertThat(body(after.producer().viewMessage(TOPIC, old.getOffsetMsgId()))).isEqualTo("placed");
    assertThat(after.producer().searchOffset(queue, between)).isEqualTo(1);
  }

  @Test
  void deletedTopicsMessagesStayDeleted() throws Exception {
    before.fill(before.createQueue(TOPIC), List.of("deleted"));
    before.requests().deleteTopicInBroker(server.broker(), TOPIC, TIMEOUT_MILLIS);

    crash();

    MessageQueue queue = after.createQueue(TOPIC);
    after.fill(queue, List.of("new"));
    assertThat(body(after.readOnlyMessage(queue))).isEqualTo("new");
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
