package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.Popper.LONG_LEASE_MILLIS;
import static settle.harness.Clients.TIMEOUT_MILLIS;
import static settle.harness.Messages.body;
import static settle.harness.Messages.timed;

import java.util.List;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.MessageConst;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.common.message.MessageRequestMode;
import org.junit.jupiter.api.Test;
import settle.harness.KillTest;
import settle.harness.Messages;
import settle.harness.SettleOnly;
import settle.harness.Subscriber;

@SettleOnly("RocketMQ writes offsets and the state of ordered queues every 5 s")
class PopAndRecallCrashTest extends KillTest {
  @Test
  void leasesKeepTheirTermsAndHandles() throws Exception {
    before.fill(before.createQueue(TOPIC), List.of("done", "done late", "dropped", "extended"));
    Popper first = new Popper(before, server, GROUP, TOPIC);
    long end = System.currentTimeMillis() + 10_000;
    List<MessageExt> taken = first.pop(10_000);
    first.acknowledge(taken.get(0));
    first.changeLease(taken.get(3), LONG_LEASE_MILLIS);

    crash();

    Popper second = new Popper(after, server, GROUP, TOPIC);
    second.acknowledge(taken.get(1));
    assertThat(second.awaitOne(LONG_LEASE_MILLIS))
        .extracting(Messages::body, MessageExt::getReconsumeTimes)
        .containsExactly("dropped", 1);
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(end);
    assertThat(second.poll(LONG_LEASE_MILLIS, 1000).get()).isEmpty();
  }

  @Test
  void orderedQueueStaysHeldUp() throws Exception {
    before.fill(before.createQueue(TOPIC), List.of("out", "next"));
    MessageExt out = new Popper(before, server, GROUP, TOPIC)
        .ordered()
        .with(it -> it.setMaxMsgNums(1))
        .awaitOne(LONG_LEASE_MILLIS);

    crash();

    Popper popper = new Popper(after, server, GROUP, TOPIC).ordered();
    assertThat(popper.pop(LONG_LEASE_MILLIS)).isEmpty();
    popper.acknowledge(out);
    assertThat(body(popper.awaitOne(LONG_LEASE_MILLIS))).isEqualTo("next");
  }

  @Test
  void groupStaysInPopMode() throws Exception {
    before.fill(before.createQueue(TOPIC), List.of("order"));
    before.requests().setMessageRequestMode(
        server.broker(), TOPIC, GROUP, MessageRequestMode.POP, 0, TIMEOUT_MILLIS);

    crash();

    Subscriber member = after.subscriber(GROUP, TOPIC).with(it -> it.setClientRebalance(false));
    assertThat(member.start().inbox.awaitMessages(1).get(0).getProperties())
        .containsKey(MessageConst.PROPERTY_POP_CK);
  }

  @Test
  void recallsAndRecallHandlesLast() throws Exception {
    MessageQueue queue = before.createQueue(TOPIC);
    long due = System.currentTimeMillis() + 10_000;
    SendResult early = before.send(timed(TOPIC, due, "recalled before"));
    SendResult late = before.send(timed(TOPIC, due, "recalled after"));
    before.send(timed(TOPIC, due + 500, "kept"));
    before.producer().recallMessage(TOPIC, early.getRecallHandle());

    crash();

    after.producer().recallMessage(TOPIC, late.getRecallHandle());
    assertThat(body(after.readOnlyMessage(queue))).isEqualTo("kept");
  }
}
