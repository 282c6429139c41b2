package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Await.eventually;
import static settle.harness.Clients.TIMEOUT_MILLIS;
import static settle.harness.Messages.bodies;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.rocketmq.client.consumer.AckCallback;
import org.apache.rocketmq.client.consumer.AckResult;
import org.apache.rocketmq.client.consumer.AckStatus;
import org.apache.rocketmq.client.consumer.PopCallback;
import org.apache.rocketmq.client.consumer.PopResult;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.common.constant.ConsumeInitMode;
import org.apache.rocketmq.common.message.MessageConst;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.protocol.header.AckMessageRequestHeader;
import org.apache.rocketmq.remoting.protocol.header.ChangeInvisibleTimeRequestHeader;
import org.apache.rocketmq.remoting.protocol.header.ExtraInfoUtil;
import org.apache.rocketmq.remoting.protocol.header.PopMessageRequestHeader;
import org.apache.rocketmq.remoting.protocol.subscription.SubscriptionGroupConfig;
import settle.harness.Clients;
import settle.harness.Messages;
import settle.harness.Server;

/** Makes single POP requests, with terms that the push consumer does not offer. */
final class Popper {
  /** Longer than any test. */
  static final long LONG_LEASE_MILLIS = 300_000;

  private final MQClientAPIImpl requests;
  private final String broker;
  private final String group;
  private final String topic;
  private final PopMessageRequestHeader terms = new PopMessageRequestHeader();

  /** Unless told otherwise it reads every queue from its start, unordered, 32 at a time. */
  Popper(Clients clients, Server server, String group, String topic) throws Exception {
    this.requests = clients.requests();
    this.broker = server.broker();
    this.group = group;
    this.topic = topic;
    terms.setConsumerGroup(group);
    terms.setTopic(topic);
    terms.setQueueId(-1);
    terms.setMaxMsgNums(32);
    terms.setInitMode(ConsumeInitMode.MIN);
  }

  Popper with(Consumer<PopMessageRequestHeader> setting) {
    setting.accept(terms);
    return this;
  }

  Popper ordered() {
    terms.setOrder(true);
    terms.setQueueId(0);
    return this;
  }

  /** Changes the group's settings on the server. */
  Popper withGroup(Consumer<SubscriptionGroupConfig> setting) throws Exception {
    var config = new SubscriptionGroupConfig();
    config.setGroupName(group);
    setting.accept(config);
    requests.createSubscriptionGroup(broker, config, TIMEOUT_MILLIS);
    return this;
  }

  /** Sends one request, which the server may hold for {@code pollMillis}. */
  Future<List<MessageExt>> poll(long leaseMillis, long pollMillis) throws Exception {
    terms.setInvisibleTime(leaseMillis);
    terms.setPollTime(pollMillis);
    terms.setBornTime(System.currentTimeMillis());
    var found = new CompletableFuture<List<MessageExt>>();
    long timeout = pollMillis + TIMEOUT_MILLIS;
    requests.popMessageAsync(Server.BROKER, broker, terms, timeout, new PopCallback() {
      @Override
      public void onSuccess(PopResult result) {
        found.complete(Objects.requireNonNullElse(result.getMsgFoundList(), List.of()));
      }

      @Override
      public void onException(Throwable failure) {
        found.completeExceptionally(failure);
      }
    });
    return found;
  }

  /** Takes what is there now. */
  List<MessageExt> pop(long leaseMillis) throws Exception {
    return poll(leaseMillis, 0).get();
  }

  /** Waits for at least {@code count} messages, and returns all that it took. */
  List<MessageExt> await(int count, long leaseMillis) {
    List<MessageExt> taken = new ArrayList<>();
    eventually(() -> {
      taken.addAll(poll(leaseMillis, 2000).get());
      assertThat(taken).hasSizeGreaterThanOrEqualTo(count);
    });
    return taken;
  }

  /** Waits for a message, and fails if others come with it. */
  MessageExt awaitOne(long leaseMillis) {
    List<MessageExt> taken = await(1, leaseMillis);
    assertThat(bodies(taken)).hasSize(1);
    return taken.get(0);
  }

  void acknowledge(MessageExt message) throws Exception {
    String[] handle = ExtraInfoUtil.split(handleOf(message));
    var header = new AckMessageRequestHeader();
    header.setConsumerGroup(group);
    header.setTopic(ExtraInfoUtil.getRealTopic(handle, topic, group));
    header.setQueueId(ExtraInfoUtil.getQueueId(handle));
    header.setOffset(ExtraInfoUtil.getQueueOffset(handle));
    header.setExtraInfo(handleOf(message));
    var answer = new Answer();
    requests.ackMessageAsync(broker, TIMEOUT_MILLIS, answer, header);
    answer.awaitOk();
  }

  /** Makes the lease end this long from now, and gives the message its new handle. */
  void changeLease(MessageExt message, long leaseMillis) throws Exception {
    String[] handle = ExtraInfoUtil.split(handleOf(message));
    var header = new ChangeInvisibleTimeRequestHeader();
    header.setExtraInfo(handleOf(message));
    header.setInvisibleTime(leaseMillis);
    header.setOffset(ExtraInfoUtil.getQueueOffset(handle));
    header.setQueueId(ExtraInfoUtil.getQueueId(handle));
    header.setTopic(ExtraInfoUtil.getRealTopic(handle, topic, group));
    header.setConsumerGroup(group);
    var answer = new Answer();
    requests.changeInvisibleTimeAsync(Server.BROKER, broker, header, TIMEOUT_MILLIS, answer);
    Messages.with(message, MessageConst.PROPERTY_POP_CK, answer.awaitOk().getExtraInfo());
  }

  private static String handleOf(MessageExt message) {
    return message.getProperty(MessageConst.PROPERTY_POP_CK);
  }

  private static final class Answer implements AckCallback {
    private final CompletableFuture<AckResult> result = new CompletableFuture<>();

    AckResult awaitOk() throws Exception {
      assertThat(result.get().getStatus()).isEqualTo(AckStatus.OK);
      return result.get();
    }

    @Override
    public void onSuccess(AckResult answered) {
      result.complete(answered);
    }

    @Override
    public void onException(Throwable failure) {
      result.completeExceptionally(failure);
    }
  }
}
