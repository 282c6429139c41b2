package settle.spring;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.spring.annotation.ConsumeMode;
import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.apache.rocketmq.spring.core.RocketMQListener;
import org.apache.rocketmq.spring.core.RocketMQPushConsumerLifecycleListener;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/**
 * A controller and two listeners. Each message's first delivery fails before it commits, and its
 * second just after, so the third is a repeat.
 */
@RestController
class Receivers {
  record Work(String name) {}

  private final Map<String, Integer> deliveries = new ConcurrentHashMap<>();

  @Autowired private Inbox inbox;
  @Autowired private JdbcTemplate jdbc;

  @PostMapping("/callback")
  @Transactional
  public void receive(@RequestBody Work work) {
    inbox.once(() -> jdbc.update("INSERT INTO effects VALUES (?)", work.name()));
    int delivery = deliveries.merge(work.name(), 1, Integer::sum);
    if (delivery == 1) {
      throw new IllegalStateException("failing before the commit, on purpose");
    }
    if (delivery == 2) {
      TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
        @Override
        public void afterCommit() {
          throw new IllegalStateException("failing after the commit, on purpose");
        }
      });
    }
  }

  public int deliveries(String name) {
    return deliveries.getOrDefault(name, 0);
  }

  abstract static class Listener
      implements RocketMQListener<Work>, RocketMQPushConsumerLifecycleListener {
    @Autowired private Receivers receivers;

    @Override
    public void prepareStart(DefaultMQPushConsumer consumer) {
      consumer.setInstanceName("listener-" + System.identityHashCode(this));
      consumer.setConsumeMessageBatchMaxSize(8);
    }

    @Override
    @Transactional
    public void onMessage(Work work) {
      receivers.receive(work);
    }
  }

  @RocketMQMessageListener(topic = "concurrent", consumerGroup = "concurrent-group",
      delayLevelWhenNextConsume = 1)
  static class Concurrent extends Listener {}

  @RocketMQMessageListener(namespace = "shop", topic = "orderly", consumerGroup = "orderly-group",
      consumeMode = ConsumeMode.ORDERLY, suspendCurrentQueueTimeMillis = 10)
  static class Orderly extends Listener {}
}
