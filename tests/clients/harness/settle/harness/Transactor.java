package settle.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.client.producer.TransactionListener;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageConst;
import org.apache.rocketmq.common.message.MessageExt;

/** A transactional producer that keeps the checks it is sent, and gives each the same answer. */
public final class Transactor {
  /** A message that is stored, and waits for a decision. */
  public record Half(Message message, SendResult sent) {}

  public final Inbox checks = new Inbox();

  private final TransactionMQProducer producer;

  /** Starts the producer. */
  public Transactor(TransactionMQProducer producer, String topic, LocalTransactionState answer)
      throws MQClientException {
    this.producer = producer;
    producer.setTransactionListener(new TransactionListener() {
      @Override
      public LocalTransactionState executeLocalTransaction(Message message, Object work) {
        return (LocalTransactionState) ((Supplier<?>) work).get();
      }

      @Override
      public LocalTransactionState checkLocalTransaction(MessageExt message) {
        checks.add(List.of(message));
        return answer;
      }
    });
    producer.start();
    Clients.announce(producer, topic);
  }

  /** Sends in a transaction whose local part ends like this. */
  public SendResult send(Message message, LocalTransactionState outcome) throws MQClientException {
    return send(message, () -> outcome);
  }

  public SendResult send(Message message, Supplier<LocalTransactionState> work)
      throws MQClientException {
    SendResult sent = producer.sendMessageInTransaction(message, work);
    assertThat(sent.getSendStatus()).isEqualTo(SendStatus.SEND_OK);
    return sent;
  }

  /** Takes only the first step of {@link #send}. */
  public Half prepare(Message message) throws Exception {
    Messages.with(message, MessageConst.PROPERTY_TRANSACTION_PREPARED, true);
    Messages.with(message, MessageConst.PROPERTY_PRODUCER_GROUP, producer.getProducerGroup());
    return new Half(message, producer.send(message));
  }

  /** Takes only the last step of {@link #send}. The server does not answer it. */
  public void end(Half half, LocalTransactionState decision) throws Exception {
    var inner = producer.getDefaultMQProducerImpl();
    Method end = Stream.of(inner.getClass().getMethods())
        .filter(method -> method.getName().equals("endTransaction"))
        .findFirst()
        .orElseThrow();
    // 4.5.2 does not take the message.
    if (end.getParameterCount() == 3) {
      end.invoke(inner, half.sent(), decision, null);
    } else {
      end.invoke(inner, half.message(), half.sent(), decision, null);
    }
  }

  public void stop() {
    producer.shutdown();
  }
}
