import java.nio.charset.StandardCharsets;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;

/**
 * Sends one message that is large enough to be compressed. Then, as a stock member of the group, it
 * prints each body that is tagged "wanted", until its input ends.
 */
public final class JavaMember {
  private JavaMember() {}

  /** Takes a name server, a topic and a group. */
  public static void main(String[] args) throws Exception {
    DefaultMQProducer producer = new DefaultMQProducer(args[2]);
    producer.setNamesrvAddr(args[0]);
    producer.setClientIP("127.0.0.1");
    producer.start();
    byte[] large = "large ".repeat(10_000).getBytes(StandardCharsets.UTF_8);
    producer.send(new Message(args[1], "large", large), 60_000);

    DefaultMQPushConsumer consumer = new DefaultMQPushConsumer(args[2]);
    consumer.setNamesrvAddr(args[0]);
    consumer.setClientIP("127.0.0.1");
    consumer.subscribe(args[1], "wanted");
    consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
      for (MessageExt message : messages) {
        System.out.println(new String(message.getBody(), StandardCharsets.UTF_8));
      }
      return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
    });
    consumer.start();
    System.in.readAllBytes();
    System.exit(0);
  }
}
