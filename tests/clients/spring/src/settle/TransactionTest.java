package settle;

import static org.assertj.core.api.Assertions.assertThat;
import static settle.harness.Messages.bodies;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.spring.annotation.RocketMQTransactionListener;
import org.apache.rocketmq.spring.core.RocketMQLocalTransactionListener;
import org.apache.rocketmq.spring.core.RocketMQLocalTransactionState;
import org.apache.rocketmq.spring.core.RocketMQTemplate;
import org.apache.rocketmq.spring.support.RocketMQHeaders;
import org.junit.jupiter.api.Test;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;
import settle.harness.Clients;

class TransactionTest extends SpringTest {
  /** Ends each transaction as its argument says, and answers checks with a commit. */
  @RocketMQTransactionListener
  static class Ledger implements RocketMQLocalTransactionListener {
    final List<Object> checkedKeys = new CopyOnWriteArrayList<>();

    @Override
    public RocketMQLocalTransactionState executeLocalTransaction(Message message, Object outcome) {
      return (RocketMQLocalTransactionState) outcome;
    }

    @Override
    public RocketMQLocalTransactionState checkLocalTransaction(Message message) {
      checkedKeys.add(message.getHeaders().get(RocketMQHeaders.PREFIX + RocketMQHeaders.KEYS));
      return RocketMQLocalTransactionState.COMMIT;
    }
  }

  @Test
  void transactionsCommitRollBackOrAreChecked() throws Exception {
    MessageQueue queue = clients.createQueue(topic);
    var application = producing(Ledger.class);
    RocketMQTemplate template = application.getBean(RocketMQTemplate.class);
    Clients.announce(template.getProducer(), topic);

    for (String name : List.of("ROLLBACK", "COMMIT", "UNKNOWN")) {
      var message = MessageBuilder.withPayload(name).setHeader(RocketMQHeaders.KEYS, name).build();
      var outcome = RocketMQLocalTransactionState.valueOf(name);
      template.sendMessageInTransaction(topic, message, outcome);
    }

    assertThat(bodies(clients.read(queue, 2))).containsExactly("COMMIT", "UNKNOWN");
    assertThat(application.getBean(Ledger.class).checkedKeys).containsOnly("UNKNOWN");
  }
}
