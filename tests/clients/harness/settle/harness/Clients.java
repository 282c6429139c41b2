package settle.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.PullResult;
import org.apache.rocketmq.client.consumer.PullStatus;
import org.apache.rocketmq.client.consumer.rebalance.AllocateMessageQueueAveragely;
import org.apache.rocketmq.client.consumer.store.OffsetStore;
import org.apache.rocketmq.client.consumer.store.ReadOffsetType;
import org.apache.rocketmq.client.consumer.store.RemoteBrokerOffsetStore;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.RPCHook;

/**
 * Makes one test's clients, and shuts them down with it. Each has its own client id and
 * connections, as if it were a process. Not thread-safe.
 */
public final class Clients implements AutoCloseable {
  /**
   * A client drops a heartbeat that overlaps another. If that one carried a new subscription
   * version, RocketMQ refuses its pulls until the next, which by default is 30 s away.
   */
  public static final int HEARTBEAT_MILLIS = 1000;

  public static final int TIMEOUT_MILLIS = 20_000;

  private static final AtomicInteger NAMES = new AtomicInteger();

  private final Server server;
  private final Deque<Runnable> shutdowns = new ArrayDeque<>();
  private DefaultMQProducer producer;
  private DefaultMQPullConsumer reader;

  public Clients(Server server) {
    this.server = server;
  }

  /** A name that no other test in this JVM has. */
  public static String unique(String prefix) {
    return prefix + "-" + NAMES.incrementAndGet();
  }

  public static MessageQueue queue(String topic, int id) {
    return new MessageQueue(topic, Server.BROKER, id);
  }

  /** Makes a started producer known to the topic's broker now, not at its next heartbeat. */
  public static void announce(DefaultMQProducer producer, String topic) {
    MQClientInstance client = producer.getDefaultMQProducerImpl().getmQClientFactory();
    client.updateTopicRouteInfoFromNameServer(topic);
    client.sendHeartbeatToAllBrokerWithLock();
  }

  /** Points a client that has not started at the server, and shuts it down in {@link #close}. */
  public <T extends ClientConfig> T adopt(T client, Runnable shutdown) {
    client.setNamesrvAddr(server.nameServer());
    client.setHeartbeatBrokerInterval(HEARTBEAT_MILLIS);
    client.setInstanceName(unique("client"));
    shutdowns.push(shutdown);
    return client;
  }

  /** Adopts a producer, and stops it from resending, which would hide a refusal. */
  public <T extends DefaultMQProducer> T adopt(T made) {
    made.setSendMsgTimeout(TIMEOUT_MILLIS);
    made.setRetryTimesWhenSendFailed(0);
    made.setRetryTimesWhenSendAsyncFailed(0);
    return adopt(made, made::shutdown);
  }

  /** A producer that has not started. */
  public DefaultMQProducer newProducer(RPCHook hook) {
    return adopt(new DefaultMQProducer(unique("producers"), hook));
  }

  /** A transactional producer, started and known to the server. */
  public Transactor transactor(String group, String topic, LocalTransactionState answerToChecks)
      throws MQClientException {
    return new Transactor(adopt(new TransactionMQProducer(group)), topic, answerToChecks);
  }

  /** The test's ordinary producer, started. */
  public DefaultMQProducer producer() throws MQClientException {
    if (producer == null) {
      producer = newProducer(null);
      producer.start();
    }
    return producer;
  }

  /** A push consumer that has not started. */
  public Subscriber subscriber(String group, String topic) {
    return subscriber(group, topic, null);
  }

  public Subscriber subscriber(String group, String topic, RPCHook hook) {
    return subscriber(
        new DefaultMQPushConsumer(group, hook, new AllocateMessageQueueAveragely()), topic);
  }

  public Subscriber subscriber(DefaultMQPushConsumer made, String topic) {
    return new Subscriber(adopt(made, made::shutdown), topic);
  }

  /** A pull consumer, started. */
  public DefaultMQPullConsumer puller(String group) throws MQClientException {
    return puller(group, null);
  }

  public DefaultMQPullConsumer puller(String group, RPCHook hook) throws MQClientException {
    var made = new DefaultMQPullConsumer(group, hook);
    adopt(made, made::shutdown).start();
    return made;
  }

  /** Creates a topic and returns its queues, once the name server lists them. */
  public List<MessageQueue> createTopic(String topic, int queues) throws MQClientException {
    instance().getMQAdminImpl().createTopic(Server.CLUSTER, topic, queues);
    Await.eventually(() -> assertThat(producer.fetchPublishMessageQueues(topic)).hasSize(queues));
    return producer.fetchPublishMessageQueues(topic);
  }

  /** Creates a topic with one queue, and returns that queue. */
  public MessageQueue createQueue(String topic) throws MQClientException {
    return createTopic(topic, 1).get(0);
  }

  /** Sends to the queue of the client's choice, and insists on SEND_OK. */
  public SendResult send(Message message) throws Exception {
    return acknowledged(producer().send(message));
  }

  /** Sends one message for each body, spread over the topic's queues. */
  public List<SendResult> send(String topic, List<String> bodies) throws Exception {
    List<SendResult> results = new ArrayList<>();
    for (String body : bodies) {
      results.add(send(Messages.message(topic, body)));
    }
    return results;
  }

  /** Sends one message for each body to one queue, and returns once a pull would find them. */
  public List<SendResult> fill(MessageQueue queue, List<String> bodies) throws Exception {
    List<SendResult> results = new ArrayList<>();
    for (String body : bodies) {
      results.add(acknowledged(producer().send(Messages.message(queue.getTopic(), body), queue)));
    }
    awaitMaxOffset(queue, results.get(results.size() - 1).getQueueOffset() + 1);
    return results;
  }

  /** Waits until the queue has at least {@code count} messages, then pulls all that it has. */
  public List<MessageExt> read(MessageQueue queue, int count) throws Exception {
    awaitMaxOffset(queue, count);
    if (reader == null) {
      reader = puller(unique("readers"));
    }
    List<MessageExt> messages = new ArrayList<>();
    PullResult result = reader.pull(queue, "*", 0, 32);
    while (result.getPullStatus() == PullStatus.FOUND) {
      messages.addAll(result.getMsgFoundList());
      result = reader.pull(queue, "*", result.getNextBeginOffset(), 32);
    }
    assertThat(result.getPullStatus()).isEqualTo(PullStatus.NO_NEW_MSG);
    return messages;
  }

  /** Waits for the queue's first message, and fails if there are more. */
  public MessageExt readOnlyMessage(MessageQueue queue) throws Exception {
    List<MessageExt> messages = read(queue, 1);
    assertThat(messages).hasSize(1);
    return messages.get(0);
  }

  /** The messages that a search by key finds. Throws if there are none. */
  public List<MessageExt> findByKey(String topic, String key) throws Exception {
    return producer().queryMessage(topic, key, 32, 0, Long.MAX_VALUE).getMessageList();
  }

  /** Unlike viewMessage, this does not first dial the address that the id seems to hold. */
  public MessageExt findByClientId(String topic, String id) throws Exception {
    return instance().getMQAdminImpl().queryMessageByUniqKey(topic, id);
  }

  /** The client's own layer of single requests, which admin tools use too. */
  public MQClientAPIImpl requests() throws MQClientException {
    return instance().getMQClientAPIImpl();
  }

  /** Where the server tells a member of {@code group} to resume. Does not join the group. */
  public long storedOffset(String group, MessageQueue queue) throws MQClientException {
    return offsets(group).readOffset(queue, ReadOffsetType.READ_FROM_STORE);
  }

  public void awaitStoredOffset(String group, MessageQueue queue, long offset) {
    Await.eventually(() -> assertThat(storedOffset(group, queue)).isEqualTo(offset));
  }

  /** Stores an offset, and waits for the server's answer. */
  public void storeOffset(String group, MessageQueue queue, long offset) throws Exception {
    offsets(group).updateConsumeOffsetToBroker(queue, offset, false);
  }

  /** Waits for a queue to reach a length: RocketMQ indexes a message after acknowledging it. */
  public void awaitMaxOffset(MessageQueue queue, long offset) {
    Await.eventually(() ->
        assertThat(producer().maxOffset(queue)).as("%s", queue).isGreaterThanOrEqualTo(offset));
  }

  @Override
  public void close() {
    while (!shutdowns.isEmpty()) {
      shutdowns.pop().run();
    }
  }

  private OffsetStore offsets(String group) throws MQClientException {
    return new RemoteBrokerOffsetStore(instance(), group);
  }

  private MQClientInstance instance() throws MQClientException {
    return producer().getDefaultMQProducerImpl().getmQClientFactory();
  }

  private static SendResult acknowledged(SendResult result) {
    assertThat(result.getSendStatus()).isEqualTo(SendStatus.SEND_OK);
    return result;
  }
}
