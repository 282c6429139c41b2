import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyContext;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;

/**
 * Reads a backlog through the stock push consumer, with a new group for each pass. After warming
 * up, it prints two samples for each repeat, one with the usual settings and one tuned. Each is
 * timed from the first message to the last.
 */
public final class JavaConsumer implements MessageListenerConcurrently {
  private final int backlog = Bench.count("messages");
  private final Map<Integer, BitSet> offsetsSeen = new HashMap<>();
  private final CompletableFuture<Bench.Mark> ended = new CompletableFuture<>();
  private Bench.Mark began;
  private int received;

  public static void main(String[] args) {
    Bench.runAndExit(() -> {
      long warmAt = System.currentTimeMillis() + Bench.millis("warmUpSeconds");
      for (boolean tuned = true; System.currentTimeMillis() < warmAt; tuned = !tuned) {
        new JavaConsumer().readBacklog(tuned);
      }
      for (int left = Bench.count("repeats"); left > 0; left--) {
        for (boolean tuned : List.of(false, true)) {
          JavaConsumer pass = new JavaConsumer();
          pass.readBacklog(tuned);
          Bench.report(pass.received, 0, pass.began, pass.ended.get());
        }
      }
    });
  }

  private void readBacklog(boolean tuned) throws Exception {
    DefaultMQPushConsumer consumer = new DefaultMQPushConsumer("java-" + System.nanoTime());
    consumer.setNamesrvAddr(Bench.setting("nameServer"));
    consumer.setClientIP("127.0.0.1");
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.setConsumeMessageBatchMaxSize(32);
    if (tuned) {
      consumer.setPullBatchSize(1024);
      consumer.setConsumeThreadMin(2);
      // At the usual limits, pulls of that size would often make it pause.
      consumer.setPullThresholdForQueue(65_535);
      consumer.setConsumeConcurrentlyMaxSpan(65_535);
    }
    consumer.subscribe(Bench.setting("topic"), "*");
    consumer.registerMessageListener(this);
    consumer.start();
    ended.get(5, TimeUnit.MINUTES);
    consumer.shutdown();
  }

  @Override
  public synchronized ConsumeConcurrentlyStatus consumeMessage(
      List<MessageExt> messages, ConsumeConcurrentlyContext context) {
    if (began == null) {
      began = Bench.Mark.now();
    }
    BitSet seen = offsetsSeen.computeIfAbsent(messages.get(0).getQueueId(), id -> new BitSet());
    for (MessageExt message : messages) {
      int offset = Math.toIntExact(message.getQueueOffset());
      if (seen.get(offset)) {
        ended.completeExceptionally(new IllegalStateException("this came twice: " + message));
      }
      seen.set(offset);
    }
    received += messages.size();
    if (received == backlog) {
      ended.complete(Bench.Mark.now());
    }
    return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
  }
}
