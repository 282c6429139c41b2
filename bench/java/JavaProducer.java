import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendCallback;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.message.Message;

/**
 * Closed-loop sends through the stock producer. After warming up, it prints a sample for each
 * repeat. Only SEND_OK counts as a message.
 */
public final class JavaProducer {
  private static final int DISTINCT_BODIES = 251;

  private final DefaultMQProducer producer;
  private final String topic = Bench.setting("topic");
  private final byte[][] bodies = new byte[DISTINCT_BODIES][Bench.count("bodyBytes")];
  private final AtomicLong made = new AtomicLong();
  private final LongAdder acknowledged = new LongAdder();
  private final LongAdder errors = new LongAdder();
  private final AtomicReference<Object> lastError = new AtomicReference<>();

  private JavaProducer(DefaultMQProducer producer) {
    this.producer = producer;
  }

  public static void main(String[] args) {
    Bench.runAndExit(() -> new JavaProducer(Bench.startProducer()).run());
  }

  private void run() throws Exception {
    Random random = new Random();
    for (byte[] body : bodies) {
      random.nextBytes(body);
    }
    // The route and the connection are ready before the load starts.
    producer.send(nextMessage(), 30_000);

    startSending(Bench.setting("mode"), Bench.count("concurrency"));
    Thread.sleep(Bench.millis("warmUpSeconds"));
    for (int left = Bench.count("repeats"); left > 0; left--) {
      measureOnce();
    }
  }

  private void startSending(String mode, int concurrency) {
    switch (mode) {
      case "async" -> new Thread(() -> sendAsync(new Semaphore(concurrency))).start();
      case "sync" -> {
        for (int i = 0; i < concurrency; i++) {
          new Thread(this::sendSync).start();
        }
      }
      default -> throw new IllegalArgumentException("the mode must be async or sync");
    }
  }

  private void measureOnce() throws InterruptedException {
    long messagesBefore = acknowledged.sum();
    long errorsBefore = errors.sum();
    Bench.Mark began = Bench.Mark.now();
    Thread.sleep(Bench.millis("seconds"));
    long messages = acknowledged.sum() - messagesBefore;
    if (messages == 0) {
      throw new IllegalStateException("no send succeeded; last error: " + lastError.get());
    }
    Bench.report(messages, errors.sum() - errorsBefore, began, Bench.Mark.now());
  }

  private void sendSync() {
    while (true) {
      try {
        count(producer.send(nextMessage()));
      } catch (Exception error) {
        countError(error);
      }
    }
  }

  private void sendAsync(Semaphore room) {
    SendCallback callback = new SendCallback() {
      @Override
      public void onSuccess(SendResult result) {
        count(result);
        room.release();
      }

      @Override
      public void onException(Throwable error) {
        countError(error);
        room.release();
      }
    };
    while (true) {
      room.acquireUninterruptibly();
      try {
        producer.send(nextMessage(), callback);
      } catch (Exception error) {
        callback.onException(error);
      }
    }
  }

  private Message nextMessage() {
    long number = made.getAndIncrement();
    return new Message(topic, "bench", "key-" + number, bodies[(int) (number % bodies.length)]);
  }

  private void count(SendResult result) {
    if (result.getSendStatus() == SendStatus.SEND_OK) {
      acknowledged.increment();
    } else {
      countError(result.getSendStatus());
    }
  }

  private void countError(Object error) {
    lastError.set(error);
    errors.increment();
  }
}
