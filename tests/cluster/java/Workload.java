import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.rebalance.AllocateMessageQueueAveragely;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.client.producer.TransactionListener;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.RPCHook;

/** The stock Java client at work. ../rig/stock.py says what it is given, and what it prints. */
public final class Workload implements TransactionListener {
  private static final List<String> TOPICS = List.of(System.getenv("TOPICS").split(" "));
  private static final int TIMEOUT_MILLIS = Integer.parseInt(System.getenv("TIMEOUT_MS"));
  private static final int PAUSE_MILLIS = Integer.parseInt(System.getenv("PAUSE_MS"));

  private final Map<String, LocalTransactionState> verdicts = new ConcurrentHashMap<>();
  private final DefaultMQProducer resending = new DefaultMQProducer("java-plain", signer());
  private final TransactionMQProducer once = new TransactionMQProducer("java-once", signer());
  private volatile boolean sending = true;

  public static void main(String[] arguments) throws Exception {
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    Workload workload = new Workload();
    workload.start();
    var senders = List.of(System.getenv("KINDS").split(" ")).stream()
        .map(kind -> new Thread(() -> workload.keepSending(kind))).toList();
    senders.forEach(Thread::start);
    System.in.read();
    workload.sending = false;
    for (Thread sender : senders) {
      sender.join();
    }
    System.out.println("quiet");
    System.in.read();
    Runtime.getRuntime().halt(0);
  }

  @Override
  public LocalTransactionState executeLocalTransaction(Message message, Object kind) {
    String body = new String(message.getBody(), UTF_8);
    LocalTransactionState wanted = switch ((String) kind) {
      case "commit", "checked" -> LocalTransactionState.COMMIT_MESSAGE;
      case "rollback" -> LocalTransactionState.ROLLBACK_MESSAGE;
      default -> LocalTransactionState.UNKNOW;
    };
    LocalTransactionState verdict = verdicts.computeIfAbsent(body, absent -> wanted);
    if (verdict == LocalTransactionState.COMMIT_MESSAGE) {
      System.out.println("committed " + body);
    }
    return kind.equals("checked") ? LocalTransactionState.UNKNOW : verdict;
  }

  /** A transaction that has not run by now never will. */
  @Override
  public LocalTransactionState checkLocalTransaction(MessageExt message) {
    return verdicts.computeIfAbsent(
        new String(message.getBody(), UTF_8), absent -> LocalTransactionState.ROLLBACK_MESSAGE);
  }

  private void start() throws MQClientException {
    once.setTransactionListener(this);
    once.setRetryTimesWhenSendFailed(0);
    for (DefaultMQProducer producer : List.of(resending, once)) {
      configure(producer).setSendMsgTimeout(TIMEOUT_MILLIS);
      producer.start();
    }
    // It gives up if its first route takes 3 s, as it can in a cold JVM on a loaded machine.
    while (true) {
      try {
        startConsumer();
        return;
      } catch (IllegalStateException e) {
        e.printStackTrace();
      }
    }
  }

  private void startConsumer() throws MQClientException {
    var consumer = new DefaultMQPushConsumer("java", signer(), new AllocateMessageQueueAveragely());
    configure(consumer).setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    for (String topic : TOPICS) {
      consumer.subscribe(topic, "*");
    }
    consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
      MessageExt only = messages.get(0);
      String body = new String(only.getBody(), UTF_8);
      // A retry that the client sends for itself loses its count if it has to be sent twice.
      boolean first = only.getReconsumeTimes() == 0 && only.getProperty("RETRY_TOPIC") == null;
      note(first ? "received" : "retried", body, only.getBrokerName(), only.getTopic(),
          only.getQueueId(), only.getQueueOffset());
      return first && body.contains("-spurned-")
          ? ConsumeConcurrentlyStatus.RECONSUME_LATER : ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
    });
    consumer.start();
  }

  private void keepSending(String kind) {
    for (int number = 0; sending; number++) {
      String body = "java-" + kind + "-" + number;
      System.out.println("sending " + body);
      try {
        Thread.sleep(kind.equals("plain") ? PAUSE_MILLIS : 8L * PAUSE_MILLIS);
        String topic = TOPICS.get(number % TOPICS.size());
        SendResult result = send(kind, new Message(topic, body.getBytes(UTF_8)));
        if (result.getSendStatus() != SendStatus.SEND_OK) {
          throw new IllegalStateException(result.toString());
        }
        note("sent", body, result.getMessageQueue().getBrokerName(), topic,
            result.getMessageQueue().getQueueId(), result.getQueueOffset());
      } catch (Exception e) {
        System.out.println(("failed " + body + " " + e + " " + e.getCause()).replace('\n', ' '));
      }
    }
  }

  private SendResult send(String kind, Message message) throws Exception {
    if (kind.equals("plain")) {
      return resending.send(message);
    }
    if (kind.equals("spurned")) {
      return once.send(message);
    }
    if (kind.equals("delayed")) {
      message.setDelayTimeLevel(2);
      return once.send(message);
    }
    return once.sendMessageInTransaction(message, kind);
  }

  private static <T extends ClientConfig> T configure(T client) {
    client.setNamesrvAddr(System.getenv("NAME_SERVERS"));
    client.setPollNameServerInterval(Integer.parseInt(System.getenv("ROUTES_MS")));
    return client;
  }

  private static RPCHook signer() {
    String secret = System.getenv("SECRET");
    return secret.isEmpty()
        ? null : new AclClientRPCHook(new SessionCredentials(System.getenv("ACCESS_KEY"), secret));
  }

  private static void note(
      String event, String body, String broker, String topic, int queue, long offset) {
    System.out.println(String.join(" ", event, body, broker, topic, "" + queue, "" + offset));
  }
}
