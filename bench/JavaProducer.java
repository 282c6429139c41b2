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
 * Closed-loop sends through the stock producer, set up by the system properties "bench.*". After
 * warming up, it prints a line of JSON for each repeat. Only SEND_OK counts as a message.
 */
public final class JavaProducer {
    private static final int DISTINCT_BODIES = 251;

    private final DefaultMQProducer producer = new DefaultMQProducer("settle-bench-java");
    private final String topic = setting("topic");
    private final byte[][] bodies =
            new byte[DISTINCT_BODIES][Integer.parseInt(setting("bodyBytes"))];
    private final AtomicLong made = new AtomicLong();
    private final LongAdder acknowledged = new LongAdder();
    private final LongAdder errors = new LongAdder();
    private final AtomicReference<Object> lastError = new AtomicReference<>();

    public static void main(String[] args) {
        int status = 0;
        try {
            new JavaProducer().run();
        } catch (Exception error) {
            error.printStackTrace();
            status = 1;
        }
        // The sending threads and the client's own never end.
        System.exit(status);
    }

    private static String setting(String name) {
        String value = System.getProperty("bench." + name);
        if (value == null) {
            throw new IllegalArgumentException("set -Dbench." + name);
        }
        return value;
    }

    private static void sleepFor(String secondsSetting) throws InterruptedException {
        Thread.sleep(Math.round(Double.parseDouble(setting(secondsSetting)) * 1000));
    }

    private void run() throws Exception {
        Random random = new Random();
        for (byte[] body : bodies) {
            random.nextBytes(body);
        }
        producer.setNamesrvAddr(setting("nameServer"));
        producer.setClientIP("127.0.0.1");
        // A retry would hide a refusal.
        producer.setRetryTimesWhenSendFailed(0);
        producer.setRetryTimesWhenSendAsyncFailed(0);
        producer.start();
        // The route and the connection are ready before the load starts.
        producer.send(nextMessage(), 30_000);

        startSending(setting("mode"), Integer.parseInt(setting("concurrency")));
        sleepFor("warmUpSeconds");
        for (int left = Integer.parseInt(setting("repeats")); left > 0; left--) {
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
        long began = System.nanoTime();
        sleepFor("seconds");
        long messages = acknowledged.sum() - messagesBefore;
        double seconds = (System.nanoTime() - began) / 1e9;
        if (messages == 0) {
            throw new IllegalStateException("no send succeeded; last error: " + lastError.get());
        }
        System.out.printf("{\"messages\":%s,\"messages_per_second\":%s,\"errors\":%s}%n",
                messages, messages / seconds, errors.sum() - errorsBefore);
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
