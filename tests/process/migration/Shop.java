import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.consumer.rebalance.AllocateMessageQueueAveragely;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.selector.SelectMessageQueueByHash;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.RPCHook;

/**
 * Stock clients. For each line "NAMESERVER FROM TO LIMIT" of its input, it sends the orders from
 * FROM up to TO, and runs an orderly and a concurrent consumer until the next line. Each takes only
 * the orders below LIMIT, and prints them.
 */
public final class Shop {
  private static final int CUSTOMERS = 10;

  private final String topic;
  private final RPCHook hook;
  private final String nameServer;
  private final int limit;

  private Shop(String topic, RPCHook hook, String nameServer, int limit) {
    this.topic = topic;
    this.hook = hook;
    this.nameServer = nameServer;
    this.limit = limit;
  }

  /** Takes a topic, an access key and a secret key. */
  public static void main(String[] args) throws Exception {
    System.setProperty("rocketmq.client.rebalance.waitInterval", "2000");
    RPCHook hook = new AclClientRPCHook(new SessionCredentials(args[1], args[2]));
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ");
      Shop shop = new Shop(args[0], hook, words[0], Integer.parseInt(words[3]));
      shop.send(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
      DefaultMQPushConsumer orderly = shop.startOrderly();
      DefaultMQPushConsumer concurrent = shop.startConcurrent();
      input.readLine();
      orderly.shutdown();
      concurrent.shutdown();
      System.out.println("stopped");
    }
    System.exit(0);
  }

  private void address(ClientConfig client, String role) {
    client.setNamesrvAddr(nameServer);
    client.setClientIP("127.0.0.1");
    client.setInstanceName(role + limit);
    client.setMqClientApiTimeout(60_000);
    client.setPollNameServerInterval(2000);
  }

  private void send(int from, int to) throws Exception {
    DefaultMQProducer producer = new DefaultMQProducer(topic, hook);
    address(producer, "producer");
    producer.start();
    for (int order = from; order < to; order++) {
      // Every seventh is large enough to be compressed.
      String body = order + " ".repeat(order % 7 == 0 ? 10_000 : 0);
      Message message = new Message(topic, body.getBytes(StandardCharsets.UTF_8));
      producer.send(message, new SelectMessageQueueByHash(), order % CUSTOMERS, 60_000);
    }
    producer.shutdown();
  }

  private DefaultMQPushConsumer newConsumer(String role) throws Exception {
    DefaultMQPushConsumer consumer =
        new DefaultMQPushConsumer(topic + "-" + role, hook, new AllocateMessageQueueAveragely());
    address(consumer, role);
    consumer.subscribe(topic, "*");
    consumer.setAwaitTerminationMillisWhenShutdown(60_000);
    return consumer;
  }

  private boolean take(String role, MessageExt message) {
    int order = Integer.parseInt(new String(message.getBody(), StandardCharsets.UTF_8).trim());
    if (order < limit) {
      System.out.println(role + " " + order + " " + message.getQueueId());
    }
    return order < limit;
  }

  private DefaultMQPushConsumer startOrderly() throws Exception {
    DefaultMQPushConsumer consumer = newConsumer("orderly");
    consumer.registerMessageListener((MessageListenerOrderly) (messages, context) ->
        take("orderly", messages.get(0))
            ? ConsumeOrderlyStatus.SUCCESS
            : ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT);
    consumer.start();
    return consumer;
  }

  // What it does not take, it fails on. So it leaves retries, both due and waiting.
  private DefaultMQPushConsumer startConcurrent() throws Exception {
    DefaultMQPushConsumer consumer = newConsumer("concurrent");
    consumer.setMaxReconsumeTimes(1000);
    consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
      context.setDelayLevelWhenNextConsume(1 + (int) (messages.get(0).getQueueOffset() % 10));
      return take("concurrent", messages.get(0))
          ? ConsumeConcurrentlyStatus.CONSUME_SUCCESS
          : ConsumeConcurrentlyStatus.RECONSUME_LATER;
    });
    consumer.start();
    return consumer;
  }
}
