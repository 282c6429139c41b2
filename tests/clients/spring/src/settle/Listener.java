package settle;

import java.util.List;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.spring.core.RocketMQPushConsumerLifecycleListener;
import settle.harness.Assignment;
import settle.harness.Await;
import settle.harness.Clients;

/** The base of every listener bean: a view of the consumer that Spring makes for it. */
abstract class Listener implements RocketMQPushConsumerLifecycleListener {
  private volatile DefaultMQPushConsumer consumer;

  @Override
  public void prepareStart(DefaultMQPushConsumer made) {
    // Without a name, the broadcasting members in one JVM would count as one.
    made.setInstanceName(Clients.unique("client"));
    made.setHeartbeatBrokerInterval(Clients.HEARTBEAT_MILLIS);
    consumer = made;
  }

  List<Integer> queueIds(String topic) {
    return Assignment.queueIds(consumer, topic);
  }

  void awaitQueues(String topic) {
    Await.until("the listener reads " + topic, () -> !queueIds(topic).isEmpty());
  }

  void discoverRetryTopic() {
    Assignment.discoverRetryTopic(consumer);
  }
}
