package settle.harness;

import java.util.List;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.impl.consumer.RebalanceImpl;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.message.MessageQueue;

/** Which queues a started push consumer reads. */
public final class Assignment {
  private Assignment() {}

  public static List<Integer> queueIds(DefaultMQPushConsumer consumer, String topic) {
    return rebalancer(consumer).getProcessQueueTable().keySet().stream()
        .filter(queue -> queue.getTopic().equals(topic))
        .map(MessageQueue::getQueueId)
        .sorted()
        .toList();
  }

  /** Finds a topic made after the start, which the client's own timers do within a minute. */
  public static void discover(DefaultMQPushConsumer consumer, String topic) {
    var client = rebalancer(consumer).getmQClientFactory();
    Await.until("the consumer reads " + topic, () -> {
      if (!queueIds(consumer, topic).isEmpty()) {
        return true;
      }
      client.updateTopicRouteInfoFromNameServer(topic);
      client.sendHeartbeatToAllBrokerWithLock();
      client.rebalanceImmediately();
      return false;
    });
  }

  /** Finds the retry topic, which RocketMQ makes only at the group's first heartbeat. */
  public static void discoverRetryTopic(DefaultMQPushConsumer consumer) {
    discover(consumer, MixAll.getRetryTopic(consumer.getConsumerGroup()));
  }

  private static RebalanceImpl rebalancer(DefaultMQPushConsumer consumer) {
    return consumer.getDefaultMQPushConsumerImpl().getRebalanceImpl();
  }
}
