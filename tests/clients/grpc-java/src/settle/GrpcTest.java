package settle;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.apache.rocketmq.client.apis.ClientConfiguration;
import org.apache.rocketmq.client.apis.ClientConfigurationBuilder;
import org.apache.rocketmq.client.apis.ClientException;
import org.apache.rocketmq.client.apis.ClientServiceProvider;
import org.apache.rocketmq.client.apis.consumer.ConsumeResult;
import org.apache.rocketmq.client.apis.consumer.FilterExpression;
import org.apache.rocketmq.client.apis.consumer.SimpleConsumer;
import org.apache.rocketmq.client.apis.message.MessageBuilder;
import org.apache.rocketmq.client.apis.message.MessageView;
import org.apache.rocketmq.client.apis.producer.Producer;
import org.apache.rocketmq.client.apis.producer.TransactionResolution;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.remoting.protocol.subscription.SubscriptionGroupConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import settle.harness.Await;
import settle.harness.ClientTest;
import settle.harness.Clients;

/** Makes gRPC clients, which speak TLS unless told otherwise. They end with the test. */
abstract class GrpcTest extends ClientTest {
  static final Duration LEASE = Duration.ofMinutes(5);

  private static final ClientServiceProvider PROVIDER = ClientServiceProvider.loadService();

  final ClientConfigurationBuilder configuration =
      ClientConfiguration.newBuilder().setRequestTimeout(Await.PATIENCE);

  private final List<Closeable> started = new ArrayList<>();

  @BeforeEach
  void aim() {
    configuration.setEndpoints(server.grpc());
  }

  /** Closing takes seconds, which no test need wait for. */
  @AfterEach
  void closeAll() {
    for (Closeable client : started) {
      Thread closer = new Thread(() -> Await.eventually(client::close));
      closer.setDaemon(true);
      closer.start();
    }
  }

  /** RocketMQ's proxy creates neither the topic nor the group. */
  void prepare(String type, int retries) throws Exception {
    SubscriptionGroupConfig groupConfig = new SubscriptionGroupConfig();
    groupConfig.setGroupName(group);
    groupConfig.setConsumeMessageOrderly(type.equals("FIFO"));
    groupConfig.setRetryMaxTimes(retries);
    clients.requests()
        .createSubscriptionGroup(server.broker(), groupConfig, Clients.TIMEOUT_MILLIS);
    TopicConfig topicConfig = new TopicConfig(topic, 4, 4, 6);
    topicConfig.setAttributes(Map.of("+message.type", type));
    clients.requests().createTopic(server.broker(), "TBW102", topicConfig, Clients.TIMEOUT_MILLIS);
    Await.eventually(() -> clients.producer().fetchPublishMessageQueues(topic));
  }

  MessageBuilder message(String body) {
    return PROVIDER.newMessageBuilder().setTopic(topic).setBody(body.getBytes(UTF_8));
  }

  /** When it is asked, it commits all but the body "rolled back". */
  Producer producer() throws ClientException {
    return keep(PROVIDER.newProducerBuilder().setClientConfiguration(configuration.build())
        .setTopics(topic)
        .setTransactionChecker(half -> body(half).equals("rolled back")
            ? TransactionResolution.ROLLBACK : TransactionResolution.COMMIT)
        .build());
  }

  SimpleConsumer consumer(FilterExpression filter) throws ClientException {
    return keep(PROVIDER.newSimpleConsumerBuilder().setClientConfiguration(configuration.build())
        .setConsumerGroup(group).setSubscriptionExpressions(Map.of(topic, filter))
        .setAwaitDuration(Duration.ofSeconds(5)).build());
  }

  SimpleConsumer consumer() throws ClientException {
    return consumer(FilterExpression.SUB_ALL);
  }

  /** Starts a push consumer, and gives the bodies that it has been handed so far. */
  List<String> listen(Predicate<String> fails) throws ClientException {
    List<String> seen = new CopyOnWriteArrayList<>();
    keep(PROVIDER.newPushConsumerBuilder().setClientConfiguration(configuration.build())
        .setConsumerGroup(group).setSubscriptionExpressions(Map.of(topic, FilterExpression.SUB_ALL))
        .setMessageListener(message -> {
          seen.add(body(message));
          return fails.test(body(message)) ? ConsumeResult.FAILURE : ConsumeResult.SUCCESS;
        }).build());
    return seen;
  }

  /** At least that many, unacknowledged. */
  static List<MessageView> receive(SimpleConsumer consumer, int count) {
    List<MessageView> messages = new ArrayList<>();
    Await.until(count + " messages arrive", () -> {
      messages.addAll(consumer.receive(32, LEASE));
      return messages.size() >= count;
    });
    return messages;
  }

  static String body(MessageView message) {
    return UTF_8.decode(message.getBody()).toString();
  }

  private <T extends Closeable> T keep(T client) {
    started.add(client);
    return client;
  }
}
