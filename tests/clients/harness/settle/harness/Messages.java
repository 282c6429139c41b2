package settle.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageAccessor;

/** Messages whose bodies are text. */
public final class Messages {
  private Messages() {}

  public static Message message(String topic, String body) {
    return new Message(topic, body.getBytes(UTF_8));
  }

  public static Message tagged(String topic, String tag, String body) {
    return new Message(topic, tag, body.getBytes(UTF_8));
  }

  public static Message delayed(String topic, int level, String body) {
    Message message = message(topic, body);
    message.setDelayTimeLevel(level);
    return message;
  }

  public static Message keyed(String topic, String keys, String body) {
    Message message = message(topic, body);
    message.setKeys(keys);
    return message;
  }

  /** Sets any property, even one that this release of the client reserves or does not know. */
  public static Message with(Message message, String property, Object value) {
    MessageAccessor.putProperty(message, property, value.toString());
    return message;
  }

  /** A message to be delivered at this time. */
  public static Message timed(String topic, long atMillis, String body) {
    return with(message(topic, body), "TIMER_DELIVER_MS", atMillis);
  }

  /** Sets how long the server waits before it asks about this message's transaction. */
  public static Message immune(Message message, int seconds) {
    return with(message, "CHECK_IMMUNITY_TIME_IN_SECONDS", seconds);
  }

  public static String body(Message message) {
    return new String(message.getBody(), UTF_8);
  }

  public static List<String> bodies(List<? extends Message> messages) {
    return messages.stream().map(Messages::body).toList();
  }

  /** Returns "prefix-0", "prefix-1" and so on. */
  public static List<String> numbered(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + "-" + i).toList();
  }

  /** Returns a time later than that of all messages stored so far, and before any to come. */
  public static long timeBetweenMessages() {
    long time = System.currentTimeMillis() + 1;
    Await.time(time);
    return time;
  }
}
