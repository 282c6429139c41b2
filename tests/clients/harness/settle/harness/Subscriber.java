package settle.harness;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.MessageSelector;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.consumer.store.ReadOffsetType;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;

/**
 * A push consumer of one topic that keeps what it is given. Unless told otherwise it is clustered
 * and concurrent, starts at the first offset and accepts every message.
 */
public final class Subscriber {
  public final Inbox inbox = new Inbox();

  private final DefaultMQPushConsumer consumer;
  private final String topic;
  private MessageSelector selector = MessageSelector.byTag("*");
  private boolean orderly;
  private Predicate<MessageExt> fails = message -> false;
  private int retryLevel;

  Subscriber(DefaultMQPushConsumer consumer, String topic) {
    this.consumer = consumer;
    this.topic = topic;
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.setConsumeThreadMin(2);
    consumer.setConsumeThreadMax(2);
  }

  public Subscriber with(Consumer<DefaultMQPushConsumer> setting) {
    setting.accept(consumer);
    return this;
  }

  public Subscriber from(ConsumeFromWhere policy) {
    consumer.setConsumeFromWhere(policy);
    return this;
  }

  public Subscriber tags(String expression) {
    selector = MessageSelector.byTag(expression);
    return this;
  }

  public Subscriber where(String sql) {
    selector = MessageSelector.bySql(sql);
    return this;
  }

  /** Subscribes to all of a second topic. */
  public Subscriber alsoReading(String other) throws MQClientException {
    consumer.subscribe(other, "*");
    return this;
  }

  public Subscriber orderly() {
    orderly = true;
    return this;
  }

  public Subscriber broadcast() {
    // MessageModel changed its package in 5.0, so it cannot be named here.
    consumer.setMessageModel(
        Enum.valueOf(consumer.getMessageModel().getDeclaringClass(), "BROADCASTING"));
    return this;
  }

  /** Reports failure for the messages that match. */
  public Subscriber failing(Predicate<MessageExt> which) {
    fails = which;
    return this;
  }

  /** The delay level asked for after a failure: 0 leaves it to the server, -1 means no retry. */
  public Subscriber retryLevel(int level) {
    retryLevel = level;
    return this;
  }

  public Subscriber start() throws MQClientException {
    consumer.subscribe(topic, selector);
    if (orderly) {
      consumer.registerMessageListener((MessageListenerOrderly) (batch, context) -> {
        context.setSuspendCurrentQueueTimeMillis(50);
        return accept(batch)
            ? ConsumeOrderlyStatus.SUCCESS
            : ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT;
      });
    } else {
      consumer.registerMessageListener((MessageListenerConcurrently) (batch, context) -> {
        context.setDelayLevelWhenNextConsume(retryLevel);
        return accept(batch)
            ? ConsumeConcurrentlyStatus.CONSUME_SUCCESS
            : ConsumeConcurrentlyStatus.RECONSUME_LATER;
      });
    }
    consumer.start();
    return this;
  }

  public void stop() {
    consumer.shutdown();
  }

  /** The ids of the topic's queues that this member reads now. */
  public List<Integer> queueIds() {
    return Assignment.queueIds(consumer, topic);
  }

  /** Waits until the client has noted that {@code queue} is consumed up to {@code offset}. */
  public void awaitProgress(MessageQueue queue, long offset) {
    Await.until("the consumer is at offset " + offset, () ->
        consumer.getOffsetStore().readOffset(queue, ReadOffsetType.READ_FROM_MEMORY) == offset);
  }

  public Subscriber discoverTopic() {
    Assignment.discover(consumer, topic);
    return this;
  }

  public Subscriber discoverRetryTopic() {
    Assignment.discoverRetryTopic(consumer);
    return this;
  }

  private boolean accept(List<MessageExt> batch) {
    inbox.add(batch);
    return batch.stream().noneMatch(fails);
  }
}
