import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.remoting.exception.RemotingException;

/** Sends one message after another, whatever fails, and prints a line for each acknowledgement. */
public final class JavaSteadySender {
  private static final long PAUSE_MILLIS = 10;

  private JavaSteadySender() {}

  public static void main(String[] args) {
    Bench.runAndExit(JavaSteadySender::run);
  }

  private static void run() throws Exception {
    DefaultMQProducer producer = Bench.stockProducer();
    producer.start();
    byte[] body = new byte[Bench.count("bodyBytes")];
    long end = System.currentTimeMillis() + Bench.millis("seconds");
    while (System.currentTimeMillis() < end) {
      try {
        Message message = new Message(Bench.setting("topic"), body);
        if (producer.send(message).getSendStatus() == SendStatus.SEND_OK) {
          System.out.println("acknowledged");
        }
      } catch (MQBrokerException | MQClientException | RemotingException error) {
        System.err.println(error);
      }
      Thread.sleep(PAUSE_MILLIS);
    }
  }
}
